"""Compiled geometry, search and timing, shared by every planner. See docs/architecture.md."""
