"""The world around a robot, and its signed distance field."""
