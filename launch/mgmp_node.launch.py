"""The planner node alone. Include this beside move_group, from which the node takes the robot."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from mgmp_planner.files import read_bytes


def start(context: LaunchContext) -> list[Node]:
    arguments = context.launch_configurations
    files = [Path(arguments["node_parameters"]).expanduser()] if arguments["node_parameters"] else []
    for file in files:
        read_bytes(file)  # launch would skip a missing file with a warning
    parameters = [{"move_group": arguments["move_group_node"]}, *files]
    return [Node(package="mgmp_planner", executable="mgmp_node", output="screen", parameters=parameters)]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "move_group_node", default_value="move_group", description="The node that has the robot and the scene."
            ),
            DeclareLaunchArgument(
                "node_parameters", default_value="", description="A ROS parameter file for the mgmp_planner node."
            ),
            OpaqueFunction(function=start),
        ]
    )
