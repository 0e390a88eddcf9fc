"""The robot and its controllers, from files or from move_group."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from std_msgs.msg import String

from ..errors import InputError, context
from ..robot.load import load_robot, parse_robot
from ..robot.model import Robot
from ..robot.sources import bundled_files
from .controller_list import SECTION, Controller, load_controllers, read_controllers
from .inbox import Inbox
from .move_group import MoveGroupNode
from .options import Options

URDF, SRDF, LIMITS = "robot_description", "robot_description_semantic", "robot_description_planning"


class Published(NamedTuple):
    """The robot as move_group gives it."""

    urdf: str
    srdf: str
    joint_limits: dict[str, Any]


@dataclass(frozen=True)
class Description:
    robot: Robot
    origin: Published | dict[str, str]  # or the options of `mgmp plan` that name its files


def from_files(options: Options) -> Description | None:
    """None if the parameters name no robot."""
    named = {key: value for key in ("robot", "urdf", "srdf", "joint_limits") if (value := getattr(options, key))}
    if not named:
        return None
    files = (bundled_files(options.robot)._asdict() if options.robot else {}) | named
    if "urdf" not in files or "srdf" not in files:
        raise InputError("give both of the parameters urdf and srdf, or robot, or no robot file at all")
    return Description(load_robot(files["urdf"], files["srdf"], files.get("joint_limits")), named)


def controllers_from_files(options: Options) -> list[Controller] | None:
    file = options.controllers or (options.robot and bundled_files(options.robot).controllers)
    return load_controllers(file) if file else None


def _sections(parameters: dict[str, Any], prefix: str) -> dict[str, dict[str, Any]]:
    """`prefix.NAME.KEY` as {NAME: {KEY: value}}. Names may hold dots."""
    sections: dict[str, dict[str, Any]] = {}
    for full, value in parameters.items():
        if full.startswith(f"{prefix}."):
            name, _, key = full.removeprefix(f"{prefix}.").rpartition(".")
            sections.setdefault(name, {})[key] = value
    return sections


class Publication:
    """Reads move_group's parameters. Like move_group, it takes a description from its topic if it is no parameter."""

    def __init__(self, node: Node, move_group: MoveGroupNode, options: Options, wants_robot: bool) -> None:
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._move_group, self._texts = move_group, dict[str, str]()
        self._topics = {
            name: Inbox(node, String, options.beside_move_group(name), latched) for name in (URDF, SRDF) if wants_robot
        }

    def robot(self) -> Published:
        """Raises TimeoutError, saying what is missing, while move_group does not give it."""
        parameters = self._move_group.parameters(URDF, SRDF, f"{LIMITS}.joint_limits")
        for name, inbox in self._topics.items():
            for letter in inbox.take():
                self._texts[name] = deserialize_message(letter.data, String).data
            if not parameters.get(name) and name not in self._texts:
                raise TimeoutError(f"{self._move_group.name} has no parameter {name}, and {inbox.topic} is silent")
        urdf, srdf = (parameters.get(name) or self._texts[name] for name in (URDF, SRDF))
        return Published(urdf, srdf, {"joint_limits": _sections(parameters, f"{LIMITS}.joint_limits")})

    def described(self, published: Published) -> Description:
        urdf, srdf, limits = (f"{self._move_group.name}'s {name}" for name in (URDF, SRDF, LIMITS))
        return Description(parse_robot(*published, origins=(urdf, srdf, limits)), published)

    def controllers(self) -> list[Controller]:
        sections = _sections(self._move_group.parameters(SECTION), SECTION)
        with context(f"{self._move_group.name}'s {SECTION}"):
            return read_controllers({**sections.pop("", {}), **sections})
