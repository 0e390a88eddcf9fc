"""The ROS 2 nodes. No other part of the package imports rclpy."""
