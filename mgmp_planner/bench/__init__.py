"""Benchmarks: folders of problems, and peers on the same problems in the same run."""
