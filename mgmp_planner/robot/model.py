"""A robot's links, joints and groups."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..arrays import Array
from ..errors import ErrorCode, InputError, unknown
from ..geometry.shapes import Placed
from ..geometry.solid import Solid, solid
from .allowed import AllowedContacts
from .chain import Chain

DEFAULT_ACCELERATION = 1.0  # where no file gives one; gentle for any arm


class Mimic(NamedTuple):
    source: str
    multiplier: float
    offset: float


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    kind: str  # as in the URDF
    parent: str
    child: str
    origin: Array
    axis: tuple[float, float, float]
    lower: float = -math.inf
    upper: float = math.inf
    velocity: float = math.inf
    acceleration: float = DEFAULT_ACCELERATION
    jerk: float = math.inf
    mimic: Mimic | None = None  # its source is never itself a mimic
    sources: Mapping[str, str] = field(default_factory=dict)  # where each limit that was given came from

    @property
    def moves(self) -> bool:
        """Planar and floating joints are held still."""
        return self.kind in ("revolute", "continuous", "prismatic")

    @property
    def default_position(self) -> float:
        """Zero, or the middle of the range if that leaves out zero."""
        nearest, middle = min(max(0.0, self.lower), self.upper), (self.lower + self.upper) / 2
        return middle if nearest and math.isfinite(middle) else nearest

    @property
    def wraps(self) -> bool:
        return self.kind == "continuous" and self.upper - self.lower == math.inf


@dataclass(frozen=True)
class Group:
    name: str
    joints: tuple[str, ...]  # those that are planned, in MoveIt's order
    tips: tuple[str, ...] = ()  # the links that a pose goal means by default
    states: Mapping[str, Mapping[str, float]] = field(default_factory=dict)


class VirtualJoint(NamedTuple):
    name: str
    kind: str
    parent_frame: str


@dataclass(frozen=True, eq=False)
class Robot:
    name: str
    links: Mapping[str, tuple[Placed, ...]]  # collision shapes; parents come before children
    joints: Mapping[str, Joint]  # depth first
    groups: Mapping[str, Group] = field(default_factory=dict)
    allowed: AllowedContacts = field(default_factory=AllowedContacts)
    virtual_joint: VirtualJoint | None = None
    urdf: str = field(default="", repr=False)  # expanded, for viewers
    folder: Path | None = None  # where its mesh paths start

    def __repr__(self) -> str:
        return f"Robot({self.name!r}, groups={list(self.groups)})"

    @cached_property
    def root(self) -> str:
        return next(iter(self.links))

    @cached_property
    def planning_frame(self) -> str:
        joint = self.virtual_joint
        return joint.parent_frame if joint and joint.kind != "fixed" else self.root

    @cached_property
    def default_positions(self) -> dict[str, float]:
        """For each joint that moves by itself."""
        return {
            name: joint.default_position for name, joint in self.joints.items() if joint.moves and joint.mimic is None
        }

    @cached_property
    def chain(self) -> Chain:
        """Kinematics over all of `default_positions`, in that order."""
        return Chain(self, tuple(self.default_positions), {})

    @cached_property
    def solids(self) -> dict[str, Solid]:
        return {name: solid(shapes, stored=True) for name, shapes in self.links.items() if shapes}

    def group(self, name: str) -> Group:
        if name not in self.groups:
            raise unknown("group", name, self.groups, ErrorCode.INVALID_GROUP_NAME)
        if not self.groups[name].joints:
            raise InputError(f"group {name!r} has no joint that can be planned", ErrorCode.INVALID_GROUP_NAME)
        return self.groups[name]

    def group_with(self, joints: Iterable[str]) -> Group:
        """The first group of exactly these joints, in any order."""
        wanted = list(joints)
        for group in self.groups.values():
            if group.joints and set(group.joints) == set(wanted):
                return group
        raise InputError(f"no group has exactly the joints {', '.join(wanted)}", ErrorCode.INVALID_GROUP_NAME)

    def joints_above(self, link: str) -> list[Joint]:
        """From the root down to the link."""
        self.require_link(link)
        found = []
        for joint in reversed(list(self.joints.values())):
            if joint.child == link:
                found.append(joint)
                link = joint.parent
        return found[::-1]

    def joint(self, name: str, code: ErrorCode = ErrorCode.INVALID_ROBOT_STATE) -> Joint:
        if name not in self.joints:
            raise unknown("joint", name, self.joints, code)
        return self.joints[name]

    def require_link(self, name: str) -> None:
        if name not in self.links:
            raise unknown("link", name, self.links, ErrorCode.INVALID_LINK_NAME)
