"""Starts MoveIt around the node: parameters, mock hardware and the launch files' content."""
