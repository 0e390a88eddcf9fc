"""Lays MoveIt's joint_limits.yaml over a URDF's limits. Where both give one, the tighter holds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..errors import InputError, context, unknown
from ..values import flag, number
from .model import Joint, Robot

SOURCE = "joint limits file"
_RATES = ("velocity", "acceleration", "jerk")
_OF_ROS2_CONTROL = ("deceleration", "effort")
_KEYS = [
    *(key for kind in (*_RATES, *_OF_ROS2_CONTROL, "position") for key in (f"has_{kind}_limits", f"max_{kind}")),
    *("min_position", "angle_wraparound", "has_soft_limits", "k_position", "k_velocity"),
    *("soft_lower_limit", "soft_upper_limit"),
]


def _given(entry: Mapping[str, Any], kind: str, key: str) -> float | None:
    """As in MoveIt, a value counts unless its flag says false."""
    if key not in entry or not flag(entry.get(f"has_{kind}_limits", True), f"has_{kind}_limits"):
        return None
    return number(entry[key], key)


def _limited(joint: Joint, entry: Any) -> Joint:
    if not isinstance(entry, Mapping):
        raise InputError("its limits must be a mapping")
    for key in entry.keys() - _KEYS:
        raise unknown("key", key, _KEYS)
    changes: dict[str, Any] = {}
    for rate in _RATES:
        if (value := _given(entry, rate, f"max_{rate}")) is not None and value < 0:
            raise InputError(f"max_{rate} must not be negative, but is {value}")
        if value and (rate not in joint.sources or value <= getattr(joint, rate)):  # zero means no limit
            changes[rate] = value
    if braking := _given(entry, "deceleration", "max_deceleration"):
        changes["acceleration"] = min(abs(braking), changes.get("acceleration", joint.acceleration))
    for kind, low_key, high_key in (
        ("position", "min_position", "max_position"),
        ("soft", "soft_lower_limit", "soft_upper_limit"),
    ):
        if (value := _given(entry, kind, low_key)) is not None and value > changes.get("lower", joint.lower):
            changes["lower"] = value
        if (value := _given(entry, kind, high_key)) is not None and value < changes.get("upper", joint.upper):
            changes["upper"] = value
    joint = replace(joint, **changes, sources={**joint.sources, **dict.fromkeys(changes, SOURCE)})
    if joint.lower > joint.upper:
        raise InputError(f"its limits and the URDF's leave no range: {joint.lower} to {joint.upper}")
    return joint


def with_limits(robot: Robot, document: Mapping[str, Any]) -> Robot:
    """`document` is the file's content, or the parameters under robot_description_planning."""
    if "joint_limits" not in document:
        raise InputError("it has no `joint_limits` section")
    if not isinstance(entries := document["joint_limits"] or {}, Mapping):
        raise InputError("`joint_limits` must map joint names to their limits")
    joints = dict(robot.joints)
    for name, entry in entries.items():
        joint = robot.joint(name)
        with context(f"joint {name!r}"):
            joints[name] = _limited(joint, entry or {})
    return replace(robot, joints=joints)
