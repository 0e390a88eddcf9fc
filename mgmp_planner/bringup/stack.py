"""What a robot's launch file starts, worked out from its arguments. Nothing here needs ROS."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ..errors import InputError, context, unknown
from ..files import read_bytes
from ..messages.problem import scene_message
from ..messages.scene import apply_scene, read_scene_file
from ..robot.sources import bundled_files
from ..ros.controller_list import SECTION, load_controllers
from ..scene.scene import Scene
from ..storage import share_folder
from ..values import flag
from . import mock_hardware
from .description import Description, Parameters

NO_SCENE = "none"
ARGUMENTS = {
    "rviz": ("true", "Start RViz with the MotionPlanning panel."),
    "namespace": ("", "The namespace of every node."),
    "scene": ("", f"A PlanningScene in YAML or JSON, a .scene file, or `{NO_SCENE}`. Mock hardware has a sample."),
    "urdf": ("", "A vendor's URDF or xacro file, in place of the bundled one."),
    "srdf": ("", "The SRDF that goes with it."),
    "joint_limits": ("", "The joint_limits.yaml that goes with it."),
    "xacro_arguments": ("", "For those files: name:=value pairs with spaces between."),
    "controllers": ("", "A moveit_controllers.yaml, in place of the bundled one."),
    "hardware": ("mock", "`mock` simulates the arms. `real` sends motions to the controllers of a running driver."),
    "joint_states": ("", "The real robot's joint state topic, if not its driver's usual one."),
    "node_parameters": ("", "A ROS parameter file for the mgmp_planner node."),
}


class RealRobot(NamedTuple):
    joint_states: str = "joint_states"
    streamer: bool = False


_REAL = {"baxter": RealRobot("/robot/joint_states", True)}


@dataclass(frozen=True)
class Stack:
    description: Description
    scene: Scene
    namespace: str
    rviz: bool
    execution: Parameters  # move_group's controllers
    mock_controllers: Mapping[str, tuple[str, ...]]  # empty with real hardware
    joint_states: str
    streamer: bool
    node_parameters: list[Path]

    def scene_diff(self) -> dict[str, Any]:
        """Without joint positions, which are the robot's to report."""
        message = scene_message(self.scene)
        state = {"is_diff": True, "attached_collision_objects": message["robot_state"]["attached_collision_objects"]}
        return message | {"is_diff": True, "robot_state": state}

    def rviz_configuration(self) -> str:
        robot, groups = self.description.robot, self.description.chain_groups or list(self.description.robot.groups)
        configuration = yaml.safe_load((share_folder() / "config" / "moveit.rviz").read_bytes())
        manager = configuration["Visualization Manager"]
        manager["Global Options"]["Fixed Frame"] = robot.planning_frame
        displays = {display["Name"]: display for display in manager["Displays"]}
        displays["MotionPlanning"]["Move Group Namespace"] = f"/{self.namespace}" if self.namespace else ""
        displays["MotionPlanning"]["Planning Request"]["Planning Group"] = groups[0]
        return yaml.safe_dump(configuration)


def _file(text: str) -> Path | None:
    """A shell does not expand the tilde in name:=~/file."""
    return Path(text).expanduser().resolve() if text else None


def _xacro_arguments(text: str) -> dict[str, str]:
    try:
        return dict(pair.split(":=", 1) for pair in shlex.split(text))
    except ValueError:
        raise InputError(f"xacro_arguments must be name:=value pairs with spaces between, not {text!r}") from None


def _scene(description: Description, path: Path | None) -> Scene:
    """The robot stands at its home pose, if it has one, unless the file places it."""
    groups = description.robot.groups.values()
    homes = [state for group in groups for name, state in group.states.items() if name.endswith("home")]
    scene = Scene(description.robot, {joint: value for state in homes for joint, value in state.items()})
    if path is None:
        return scene
    message = read_scene_file(path)
    with context(str(path)):
        return apply_scene(scene, message)


def _real_execution(path: Path) -> Parameters:
    """The whole file, with its grippers and tolerances."""
    document = yaml.safe_load(read_bytes(path))
    levels = [document, *(entry.get("ros__parameters", {}) for entry in document.values() if isinstance(entry, dict))]
    manager = {"moveit_controller_manager": f"{SECTION}/MoveItSimpleControllerManager"}
    return manager | next(level for level in levels if SECTION in level)


def make_stack(name: str, given: Mapping[str, str]) -> Stack:
    """`name` is a bundled robot, and `given` holds any of ARGUMENTS. Every file is read before anything starts."""
    arguments = {key: given.get(key, default) for key, (default, _) in ARGUMENTS.items()}
    if arguments["hardware"] not in ("mock", "real"):
        raise unknown("hardware", arguments["hardware"], ("mock", "real"))
    mock, real, bundled = arguments["hardware"] == "mock", _REAL.get(name, RealRobot()), bundled_files(name)
    assert bundled.controllers
    if mock and arguments["joint_states"]:
        raise InputError("joint_states is for hardware:=real; mock hardware publishes its own")
    urdf, srdf, limits = (_file(arguments[key]) or getattr(bundled, key) for key in ("urdf", "srdf", "joint_limits"))
    description = Description.load(urdf, srdf, limits, _xacro_arguments(arguments["xacro_arguments"]))

    controllers_file = _file(arguments["controllers"]) or bundled.controllers
    controllers = load_controllers(controllers_file)
    if arguments["controllers"] or not mock:  # otherwise a vendor's joint names just get other mock controllers
        with context(str(controllers_file)):
            for joint in (joint for controller in controllers for joint in controller.joints):
                description.robot.joint(joint)
    mocked = mock_hardware.mock_controllers(description.robot, controllers) if mock else {}

    # Beside a real arm, a sample scene would only be mistaken for the room.
    sample = bundled.controllers.with_name("scene.yaml") if mock else None
    scene_file = None if arguments["scene"] == NO_SCENE else _file(arguments["scene"]) or sample
    if node_parameters := _file(arguments["node_parameters"]):
        read_bytes(node_parameters)  # launch would skip a missing file with a warning
    return Stack(
        description=description,
        scene=_scene(description, scene_file),
        namespace=arguments["namespace"].strip("/"),
        rviz=flag(arguments["rviz"], "rviz"),
        execution=mock_hardware.moveit_parameters(mocked) if mock else _real_execution(controllers_file),
        mock_controllers=mocked,
        joint_states="joint_states" if mock else arguments["joint_states"] or real.joint_states,
        streamer=real.streamer and not mock and not arguments["controllers"],
        node_parameters=[node_parameters] if node_parameters else [],
    )
