"""The ways to get a Robot."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import context
from ..files import read_mapping
from .assumed import REASONS, assumed_srdf, needless_pairs, rigid_pairs
from .assumed_groups import assumed_groups
from .limits import with_limits
from .model import Robot
from .sources import RobotFiles, bundled_files, local_file, robot_files
from .srdf import with_srdf
from .urdf import parse_urdf
from .xml_files import read_xml

_log = logging.getLogger(__name__)


@cache
def bundled_robot(name: str) -> Robot:
    """`baxter`, `kuka` or `dual_kuka`."""
    return load_files(bundled_files(name))


def load_robot(
    urdf: Path | str,
    srdf: Path | str | None = None,
    joint_limits: Path | str | None = None,
    xacro_arguments: Mapping[str, str] | None = None,
) -> Robot:
    """From files, which may be xacro. In place of the URDF, a MoveIt configuration package's folder or name will do."""
    others = [None if name is None else local_file(name) for name in (srdf, joint_limits)]
    return load_files(robot_files(urdf, None, *others), xacro_arguments)


def load_files(files: RobotFiles, xacro_arguments: Mapping[str, str] | None = None) -> Robot:
    arguments = {**files.xacro_arguments, **(xacro_arguments or {})}
    urdf, srdf = read_xml(files.urdf, arguments), read_xml(files.srdf, arguments) if files.srdf else None
    limits = read_mapping(files.joint_limits) if files.joint_limits else None
    return parse_robot(urdf, srdf, limits, files.urdf.resolve().parent, files[:3])


def _say_groups(robot: Robot) -> str:
    groups = [
        f"{group.name} ({len(group.joints)} joints to {' and '.join(group.tips)})" for group in robot.groups.values()
    ]
    return ", ".join(groups) or "none"


def _with_assumptions(robot: Robot) -> Robot:
    counts = Counter(needless_pairs(robot).values())
    robot = with_srdf(robot, assumed_srdf(robot))
    skipped = ", ".join(f"{counts[reason]} that {meaning}" for reason, meaning in REASONS.items() if counts[reason])
    _log.warning(
        "no SRDF, so assuming the groups: %s; and checking all pairs of links%s. `mgmp check` lists them",
        _say_groups(robot),
        f" but {skipped}" if skipped else "",
    )
    return robot


def parse_robot(
    urdf: str,
    srdf: str | None = None,
    joint_limits: Mapping[str, Any] | None = None,
    folder: Path | None = None,
    origins: tuple[object, object, object] = ("URDF", "SRDF", "joint limits"),
) -> Robot:
    """From plain XML, as in robot_description and robot_description_semantic. Errors name one of the `origins`.

    What a missing SRDF, or one with no usable group, would have said is worked out and logged.
    """
    with context(str(origins[0])):
        robot = parse_urdf(urdf, folder)
        if srdf is None:
            robot = _with_assumptions(robot)
    if srdf is not None:
        with context(str(origins[1])):
            robot = with_srdf(robot, srdf)
        if not any(group.joints for group in robot.groups.values()) and (groups := assumed_groups(robot)):
            # It was not written for MoveIt, and other libraries skip the links that are fixed to each other.
            allowed = robot.allowed.with_pairs(set(rigid_pairs(robot)) - robot.allowed.entries.keys())
            robot = replace(robot, groups={group.name: group for group in groups}, allowed=allowed)
            _log.warning("%s has no group with joints, so assuming: %s", origins[1], _say_groups(robot))
    with context(str(origins[2])):
        return robot if joint_limits is None else with_limits(robot, joint_limits)
