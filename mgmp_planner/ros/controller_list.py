"""Reads MoveIt's moveit_controllers.yaml, and chooses the controllers for a motion."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ErrorCode, InputError, context
from ..files import read_mapping
from ..values import flag, names, text

SECTION = "moveit_simple_controller_manager"
MOST_AT_ONCE = 4


class Controller(NamedTuple):
    name: str
    action: str
    joints: tuple[str, ...]
    default: bool


def read_controllers(section: Mapping[str, Any]) -> list[Controller]:
    """Those of type FollowJointTrajectory; grippers and the like take no trajectory."""
    controllers = []
    for name in names(section.get("controller_names") or (), "controller_names"):
        with context(f"controller {name!r}"):
            if not isinstance(entry := section.get(name), Mapping):
                raise InputError("it is in controller_names but has no section")
            if text(entry.get("type"), "type") != "FollowJointTrajectory":
                continue
            joints = tuple(names(entry.get("joints"), "joints"))
            if not joints or len(set(joints)) < len(joints):
                raise InputError("joints must name one or more joints, each once")
            action = "/".join(filter(None, (name, text(entry.get("action_ns"), "action_ns"))))
            controllers.append(Controller(name, action, joints, flag(entry.get("default", False), "default")))
    return controllers


def load_controllers(path: Path | str) -> list[Controller]:
    """The file may also be in the form of a ROS parameter file."""
    document = read_mapping(path)
    nested = [entry.get("ros__parameters") for entry in document.values() if isinstance(entry, dict)]
    with context(str(path)):
        for level in (document, *nested):
            if isinstance(level, dict) and isinstance(level.get(SECTION), dict):
                return read_controllers(level[SECTION])
        raise InputError(f"it has no {SECTION} section")


def choose_controllers(
    controllers: Iterable[Controller], joints: Sequence[str], is_up: Callable[[Controller], bool]
) -> tuple[Controller, ...]:
    """Ones that share no joint and drive all of these. Running ones come first, then defaults, then the closest fit."""
    useful = [controller for controller in controllers if not set(joints).isdisjoint(controller.joints)]
    for joint in joints:
        if not any(joint in controller.joints for controller in useful):
            message = f"no FollowJointTrajectory controller drives {joint}; name one in the file given as `controllers`"
            raise InputError(message, ErrorCode.CONTROL_FAILED)
    up = {controller: is_up(controller) for controller in useful}
    ranked = []
    for count in range(1, MOST_AT_ONCE + 1):
        for team in itertools.combinations(useful, count):
            driven = [joint for controller in team for joint in controller.joints]
            if len(set(driven)) == len(driven) and set(joints) <= set(driven):
                rank = not all(map(up.get, team)), not all(member.default for member in team), len(driven), count
                ranked.append((rank, team))
    if not ranked:
        raise InputError(f"no set of controllers drives each of {', '.join(joints)} once", ErrorCode.CONTROL_FAILED)
    return min(ranked, key=lambda entry: entry[0])[1]
