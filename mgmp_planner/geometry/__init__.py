"""Shapes and poses, and the forms in which the kernels read them."""
