"""URDF, SRDF and joint limits, read into one Robot."""
