"""ros2_control with mock hardware, under names that no real driver has, so that a simulation cannot move an arm."""

import xml.etree.ElementTree as ElementTree
from collections.abc import Mapping, Sequence

from ..robot.model import Robot
from ..robot.xml_files import parse_xml
from ..ros.controller_list import SECTION, Controller
from .description import Parameters

MANAGER = "mock_controller_manager"
BROADCASTER = "mock_joint_state_broadcaster"
DESCRIPTION_TOPIC = "mock_robot_description"
_ACTION = "follow_joint_trajectory"


def mock_urdf(urdf: str, positions: Mapping[str, float]) -> str:
    """The description with mock joints at these positions, in place of any hardware that it names."""
    root = parse_xml(urdf)
    for hardware in root.findall("ros2_control"):
        root.remove(hardware)
    add = ElementTree.SubElement
    system = add(root, "ros2_control", name="mock", type="system")
    add(add(system, "hardware"), "plugin").text = "mock_components/GenericSystem"
    for name, position in positions.items():
        joint = add(system, "joint", name=name)
        add(joint, "command_interface", name="position")
        add(add(joint, "state_interface", name="position"), "param", name="initial_value").text = repr(position)
        add(add(joint, "state_interface", name="velocity"), "param", name="initial_value").text = "0.0"
    return ElementTree.tostring(root, encoding="unicode")


def mock_controllers(robot: Robot, real: Sequence[Controller]) -> dict[str, tuple[str, ...]]:
    """Names and joints: a stand-in for each real controller that can run beside the others, and one for the rest."""
    free, controllers = dict.fromkeys(robot.default_positions), {}
    for controller in sorted(real, key=lambda controller: not controller.default):
        if free.keys() >= set(controller.joints):
            controllers["mock_" + controller.name.strip("/").replace("/", "_")] = controller.joints
            free = {joint: None for joint in free if joint not in controller.joints}
    return controllers | ({"mock_other_joints_controller": tuple(free)} if free else {})


def moveit_parameters(controllers: Mapping[str, tuple[str, ...]]) -> Parameters:
    common = {"type": "FollowJointTrajectory", "action_ns": _ACTION, "default": True}
    sections = {name: common | {"joints": joints} for name, joints in controllers.items()}
    return {
        "moveit_controller_manager": f"{SECTION}/MoveItSimpleControllerManager",
        SECTION: {"controller_names": list(controllers), **sections},
    }


def control_parameters(controllers: Mapping[str, tuple[str, ...]]) -> dict[str, Parameters]:
    """By node, for the controller manager's process."""
    types = {name: {"type": "joint_trajectory_controller/JointTrajectoryController"} for name in controllers}
    types[BROADCASTER] = {"type": "joint_state_broadcaster/JointStateBroadcaster"}
    common = {
        "command_interfaces": ["position"],
        "state_interfaces": ["position", "velocity"],
        "allow_partial_joints_goal": True,  # a group, such as one hand, may have only some of a controller's joints
    }
    nodes = {f"/**/{name}": common | {"joints": joints} for name, joints in controllers.items()}
    return {f"/**/{MANAGER}": {"update_rate": 100, "lock_memory": False, **types}, **nodes}
