"""The launch description that baxter.launch.py, kuka.launch.py and dual_kuka.launch.py share."""

import atexit
import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction, Shutdown
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node, PushRosNamespace

from ..storage import write_text
from . import mock_hardware
from .description import Parameters
from .parameters import pipeline_parameters, write_parameter_file
from .stack import ARGUMENTS, Stack, make_stack

_SCENE_MONITOR = dict.fromkeys(
    [
        *("publish_planning_scene", "publish_geometry_updates", "publish_state_updates"),
        *("publish_transforms_updates", "publish_robot_description_semantic"),
    ],
    True,
) | {"publish_planning_scene_hz": 30.0}  # the node can stop for an obstacle no sooner than it hears of it


def _stop_on_failure(event: Any, context: Any) -> Any:
    """Half a stack is of no use, and one that lacks its scene is a danger."""
    if event.returncode and not context.is_shutdown:
        return Shutdown(reason=f"{event.process_name} ended with status {event.returncode}")
    return None


class _Nodes:
    def __init__(self, stack: Stack, folder: Path) -> None:
        self.stack, self.folder = stack, folder

    def node(self, package: str | None, executable: str, given: Parameters | None = None, **options: Any) -> Node:
        if given:
            options["parameters"] = [write_parameter_file(self.folder / f"{executable}.yaml", {"/**": given})]
        options["remappings"] = [("joint_states", self.stack.joint_states), *options.get("remappings", ())]
        options.setdefault("on_exit", _stop_on_failure)
        return Node(package=package, executable=executable, output="screen", **options)

    def file(self, name: str, text: str) -> str:
        write_text(self.folder / name, text)
        return str(self.folder / name)

    def planning(self) -> list[Node]:
        stack = self.stack
        shared = stack.description.parameters() | pipeline_parameters(["mgmp", "ompl"])
        own = {"publish_robot_description": bool(stack.mock_controllers)}  # a real driver publishes its own
        scene = self.file("scene.json", json.dumps(stack.scene_diff()))
        nodes = [
            self.node("moveit_ros_move_group", "move_group", shared | stack.execution | _SCENE_MONITOR | own),
            self.node("mgmp_planner", "mgmp_node", parameters=stack.node_parameters),
            self.node(
                None, sys.executable, exec_name="load_scene", arguments=["-m", f"{__package__}.load_scene", scene]
            ),
        ]
        if stack.rviz:
            arguments = ["-d", self.file("moveit.rviz", stack.rviz_configuration())]
            nodes.append(self.node("rviz2", "rviz2", shared, arguments=arguments, on_exit=None))
        return nodes

    def robot(self) -> list[Node]:
        stack, robot = self.stack, self.stack.description.robot
        urdf, controllers = stack.description.urdf, stack.mock_controllers
        # Off the usual topic, from which a driver's controller manager takes the hardware that it loads.
        topic = [("robot_description", mock_hardware.DESCRIPTION_TOPIC if controllers else "~/robot_description")]
        shown = {"robot_description": mock_hardware.mock_urdf(urdf, stack.scene.positions) if controllers else urdf}
        nodes = [self.node("robot_state_publisher", "robot_state_publisher", shown, remappings=topic)]
        if stack.streamer:
            nodes.append(self.node("mgmp_planner", "baxter_streamer"))
        if not controllers:
            return nodes
        if robot.virtual_joint and robot.virtual_joint.parent_frame != robot.root:
            frames = ["--frame-id", robot.virtual_joint.parent_frame, "--child-frame-id", robot.root]
            nodes.append(self.node("tf2_ros", "static_transform_publisher", arguments=frames))
        file = write_parameter_file(self.folder / "ros2_control.yaml", mock_hardware.control_parameters(controllers))
        renamed = ["-r", f"controller_manager:__node:={mock_hardware.MANAGER}"]
        spawned = [mock_hardware.BROADCASTER, *controllers, "-c", mock_hardware.MANAGER, "--param-file", str(file)]
        return [
            *nodes,
            self.node(
                "controller_manager", "ros2_control_node", parameters=[file], remappings=topic, ros_arguments=renamed
            ),
            self.node("controller_manager", "spawner", arguments=spawned),
        ]


def _start(context: Any, name: str) -> list[Any]:
    stack = make_stack(name, context.launch_configurations)
    folder = Path(tempfile.mkdtemp(prefix="mgmp_launch_"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    nodes = _Nodes(stack, folder)
    return [GroupAction([PushRosNamespace(stack.namespace), *nodes.robot(), *nodes.planning()])]


def robot_launch_description(name: str) -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(key, default_value=default, description=description)
        for key, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_start, args=[name])])
