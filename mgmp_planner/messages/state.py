"""Lays a moveit_msgs/RobotState over a scene."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import ErrorCode, InputError, context
from ..geometry.poses import IDENTITY
from ..scene.scene import Scene
from ..values import fields, flag, items, names, numbers, paired
from .geometry import read_frame, read_transform
from .objects import apply_attached_object


def read_joint_state(message: Any) -> tuple[dict[str, float], dict[str, float]]:
    """The positions and velocities of a sensor_msgs/JointState."""
    name, position, velocity, _, _ = fields(
        message, "joint_state", name=(), position=(), velocity=(), effort=(), header=None
    )
    joints = names(name, "joint_state.name")
    speeds = [
        float(value) if isinstance(value, float) else numbers([value], "velocity")[0]
        for value in items(velocity, "velocity")
    ]
    return (
        paired(joints, numbers(position, "joint_state.position"), "joint_state"),
        dict(zip(joints, speeds, strict=False)),  # drivers leave velocities out, or fill them with NaN
    )


def _with_base(scene: Scene, message: Any) -> Scene:
    joints, transforms, header, _, _ = fields(
        message, "multi_dof_joint_state", joint_names=(), transforms=(), header=None, twist=(), wrench=()
    )
    poses = [read_transform(entry) for entry in items(transforms, "transforms")]
    virtual = scene.robot.virtual_joint
    for name, pose in paired(names(joints, "joint_names"), poses, "multi_dof_joint_state").items():
        if virtual and name == virtual.name and virtual.kind != "fixed":
            scene = replace(scene, base=scene.frame_pose(read_frame(header)) @ pose)
        elif not np.allclose(pose, IDENTITY):
            raise InputError(
                f"{name!r} is given a pose, but only the SRDF's planar or floating virtual joint can have one"
            )
    return scene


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
        changed = _with_base(scene.with_positions(positions) if positions else scene, multi_dof)
        if changed is not scene and changed.attached and not flag(is_diff, "is_diff"):
            changed = replace(changed, attached={})
        for entry in items(attached, "attached_collision_objects"):
            changed = apply_attached_object(changed, entry, in_request)
    return changed
