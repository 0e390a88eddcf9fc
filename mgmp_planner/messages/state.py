"""Lays a moveit_msgs/RobotState over a scene."""

import math
from typing import Any

import numpy as np

from ..arrays import Array
from ..deadline import checkpoint
from ..errors import ErrorCode, InputError, context
from ..geometry.poses import IDENTITY
from ..scene.scene import Scene
from ..values import fields, flag, items, names, number, numbers, paired
from .geometry import read_frame, read_transform
from .objects import apply_attached_object


def _speed(value: Any) -> float:
    return math.nan if value in (".nan", ".NaN", "nan") else number(value, "velocity")


def read_joint_state(message: Any) -> tuple[dict[str, float], dict[str, float]]:
    """The positions and velocities of a sensor_msgs/JointState."""
    name, position, velocity, _, _ = fields(
        message, "joint_state", name=(), position=(), velocity=(), effort=(), header=None
    )
    joints = names(name, "joint_state.name")
    speeds = [value if isinstance(value, float) else _speed(value) for value in items(velocity, "velocity")]
    return (
        paired(joints, numbers(position, "joint_state.position"), "joint_state"),
        dict(zip(joints, speeds, strict=False)),  # drivers leave velocities out, or fill them with NaN
    )


def _read_base(scene: Scene, message: Any) -> Array | None:
    """The root's pose, or None if the message names no joint."""
    joints, transforms, header, _, _ = fields(
        message, "multi_dof_joint_state", joint_names=(), transforms=(), header=None, twist=(), wrench=()
    )
    poses = [read_transform(entry) for entry in items(transforms, "transforms")]
    virtual, base = scene.robot.virtual_joint, scene.base if poses else None
    for name, pose in paired(names(joints, "joint_names"), poses, "multi_dof_joint_state").items():
        if virtual and name == virtual.name and virtual.kind != "fixed":
            if (frame := read_frame(header).removeprefix("/")) not in ("", virtual.parent_frame):
                raise InputError(f"the pose of {name!r} must be given in {virtual.parent_frame!r}, not {frame!r}")
            if virtual.kind == "planar" and not np.allclose(pose[2], IDENTITY[2], atol=1e-6):
                raise InputError(f"{name!r} is planar, but its pose leaves the plane z = 0")
            base = pose
        elif pose is not IDENTITY and not np.allclose(pose, IDENTITY):
            raise InputError(
                f"{name!r} is given a pose, but only the SRDF's planar or floating virtual joint can have one"
            )
    return base


def apply_robot_state(scene: Scene, message: Any, in_request: bool = False) -> Scene:
    """Named joints take their values and the others keep theirs. Unless `is_diff`, it lists every attached object."""
    joint_state, multi_dof, attached, is_diff = fields(
        message,
        "a robot state",
        joint_state=None,
        multi_dof_joint_state=None,
        attached_collision_objects=(),
        is_diff=False,
    )
    with context("start_state" if in_request else "robot_state", ErrorCode.INVALID_ROBOT_STATE):
        positions, _ = read_joint_state(joint_state)
        base, is_diff = _read_base(scene, multi_dof), flag(is_diff, "is_diff")
        if positions:
            scene = scene.with_positions(positions)
        if base is not None and base is not scene.base:
            scene = scene.changed(base=base)
        if (positions or base is not None) and scene.attached and not is_diff:
            scene = scene.changed(attached={})
        for entry in items(attached, "attached_collision_objects"):
            checkpoint("reading the scene")
            scene = apply_attached_object(scene, entry, in_request, is_diff)
    return scene
