"""The ways to get a Robot."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import context, unknown
from ..files import read_mapping
from ..storage import share_folder
from .limits import with_limits
from .model import Robot
from .srdf import with_srdf
from .urdf import parse_urdf
from .xml_files import read_xml

BUNDLED = ("baxter", "kuka", "dual_kuka")


class RobotFiles(NamedTuple):
    urdf: Path
    srdf: Path
    joint_limits: Path
    controllers: Path


def bundled_files(name: str) -> RobotFiles:
    if name not in BUNDLED:
        raise unknown("robot", name, BUNDLED)
    config = share_folder() / "config" / name
    urdf = share_folder() / "urdf" / f"{name}.urdf.xacro"
    return RobotFiles(
        urdf, config / "robot.srdf.xacro", config / "joint_limits.yaml", config / "moveit_controllers.yaml"
    )


@cache
def bundled_robot(name: str) -> Robot:
    """`baxter`, `kuka` or `dual_kuka`."""
    return load_robot(*bundled_files(name)[:3])


def load_robot(
    urdf: Path | str,
    srdf: Path | str,
    joint_limits: Path | str | None = None,
    xacro_arguments: Mapping[str, str] | None = None,
) -> Robot:
    """From files. The URDF and the SRDF may be xacro."""
    urdf_text, srdf_text = read_xml(urdf, xacro_arguments), read_xml(srdf, xacro_arguments)
    limits = None if joint_limits is None else read_mapping(joint_limits)
    return parse_robot(urdf_text, srdf_text, limits, Path(urdf).resolve().parent, (urdf, srdf, joint_limits))


def parse_robot(
    urdf: str,
    srdf: str,
    joint_limits: Mapping[str, Any] | None = None,
    folder: Path | None = None,
    origins: tuple[object, object, object] = ("URDF", "SRDF", "joint limits"),
) -> Robot:
    """From plain XML, as in robot_description and robot_description_semantic. Errors name one of the `origins`."""
    with context(str(origins[0])):
        robot = parse_urdf(urdf, folder)
    with context(str(origins[1])):
        robot = with_srdf(robot, srdf)
    with context(str(origins[2])):
        return robot if joint_limits is None else with_limits(robot, joint_limits)
