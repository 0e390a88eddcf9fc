"""A robot's files, as the parameters that MoveIt's nodes take."""

import math
import xml.etree.ElementTree as ElementTree
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..robot.load import load_robot
from ..robot.model import Joint, Robot
from ..robot.packages import find_resource
from ..robot.xml_files import parse_xml, read_xml

Parameters = dict[str, Any]
_KDL = {"kinematics_solver": "kdl_kinematics_plugin/KDLKinematicsPlugin", "kinematics_solver_timeout": 0.05}


def _limits(joint: Joint) -> Parameters:
    """The limits that we plan with, so that every pipeline has the same."""
    limits: Parameters = {}
    for rate in ("velocity", "acceleration", "jerk"):
        if math.isfinite(value := getattr(joint, rate)):
            limits |= {f"has_{rate}_limits": True, f"max_{rate}": float(value)}
    if math.isfinite(joint.upper - joint.lower):
        limits |= {"min_position": float(joint.lower), "max_position": float(joint.upper)}
    return limits


@dataclass(frozen=True)
class Description:
    robot: Robot
    urdf: str
    srdf: str

    @classmethod
    def load(
        cls,
        urdf: Path | str,
        srdf: Path | str,
        joint_limits: Path | str | None = None,
        xacro_arguments: Mapping[str, str] | None = None,
    ) -> "Description":
        robot = load_robot(urdf, srdf, joint_limits, xacro_arguments)
        root = parse_xml(robot.urdf)
        for mesh in root.iter("mesh"):  # MoveIt finds neither relative paths nor packages that are not installed
            with suppress(InputError):  # collision meshes were found above, so this one is only for display
                mesh.set("filename", find_resource(mesh.get("filename", ""), robot.folder).resolve().as_uri())
        return cls(robot, ElementTree.tostring(root, encoding="unicode"), read_xml(srdf, xacro_arguments))

    @property
    def chain_groups(self) -> list[str]:
        """The groups that are one chain, which KDL can solve for RViz's marker."""
        groups = parse_xml(self.srdf).findall("group")
        return [group.get("name", "") for group in groups if [part.tag for part in group] == ["chain"]]

    def parameters(self) -> Parameters:
        limits = {name: _limits(joint) for name, joint in self.robot.joints.items() if joint.moves}
        return {
            "robot_description": self.urdf,
            "robot_description_semantic": self.srdf,
            "robot_description_planning": {"joint_limits": limits},
            "robot_description_kinematics": {group: dict(_KDL) for group in self.chain_groups},
        }
