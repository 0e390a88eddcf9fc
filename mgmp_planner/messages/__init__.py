"""MoveIt messages to core types and back, written once for rclpy objects and for parsed YAML or JSON."""
