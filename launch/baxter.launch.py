"""MoveIt with the mgmp pipeline for Baxter, on mock hardware unless told otherwise. See docs/moveit.md."""

from launch import LaunchDescription

from mgmp_planner.bringup.launch import robot_launch_description


def generate_launch_description() -> LaunchDescription:
    return robot_launch_description("baxter")
