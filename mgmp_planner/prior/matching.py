"""Kinematics without names or frame conventions, so that a prior serves every description of the same arm.

A limb is a part of a group that hangs from the robot's fixed links by itself. It is described by its joints' axes with
every joint at zero, in a frame that is built from those axes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..geometry.poses import inverse
from ..problem.arm import Arm
from ..problem.limbs import limb_frames

TOLERANCE = 0.01  # metres, and radians
KEY_POINTS = 3  # about the elbow, the wrist and the hand


class Kinematics(NamedTuple):
    parents: Array  # (joint), -1 for the base
    sliding: Array  # (joint)
    screws: Array  # (joint, 6): each axis, and its moment about the base frame's origin
    key_joints: Array  # (KEY_POINTS): which joint carries each
    key_points: Array  # (KEY_POINTS, 3)


@dataclass(frozen=True, eq=False)
class Limb:
    """Some joints of a group, lined up with a prior's. The prior's joint i is `signs[i] * state[columns[i]]`."""

    columns: Array
    signs: Array
    frames: Array  # of the group's chain, for each of those joints
    from_root: Array  # (4, 4): takes the robot's root frame to the prior's base frame
    key_frames: Array
    key_points: Array  # (KEY_POINTS, 4), each in its frame
    kinematics: Kinematics

    def own(self, states: Array) -> Array:
        return states[..., self.columns] * self.signs

    def key_positions(self, frame_poses: Array) -> Array:
        """Shaped (..., KEY_POINTS, 3), in the root's frame."""
        return np.einsum("...kij,kj->...ki", frame_poses[..., self.key_frames, :3, :], self.key_points)


class _Axes:
    def __init__(self, arm: Arm, columns: Array) -> None:
        rows = arm.chain.frames.rows
        self.columns, variables = columns, rows["variable"].tolist()
        self.frames = np.array([variables.index(column, 1) for column in columns])
        order = {frame: index for index, frame in enumerate(self.frames)}
        self.parents = np.array([order.get(parent, -1) for parent in rows["parent"][self.frames]])
        self.sliding = rows["sliding"][self.frames].astype(bool)
        self.poses = arm.chain.frame_poses(np.zeros(len(arm.joints)))[self.frames]
        self.axes, self.points = self.poses[:, :3, 2], self.poses[:, :3, 3]
        ball = rows["bound"][self.frames[-1]]
        self.hand = self.poses[-1, :3] @ np.append(ball[:3] * (ball[3] > 0), 1.0)

    def bases(self) -> Iterator[Array]:
        """The base frame for each way that the two axes which define it may point."""
        z, origin = self.axes[0], self.points[0]
        normals, offsets = np.cross(z, self.axes), self.points - origin
        crossing = np.flatnonzero((np.linalg.norm(normals, axis=1) > 0.1) & ~self.sliding)
        if self.sliding[0]:
            origin = self.points[-1]
        elif len(crossing):
            across = np.cross(self.axes[crossing[0]], normals[crossing[0]])
            origin = origin + z * (offsets[crossing[0]] @ across) / (z @ across)
        x = next(v for v in (*normals, *np.cross(z, offsets), *np.cross(z, np.eye(3))) if np.linalg.norm(v) > 0.1)
        x = x / np.linalg.norm(x)
        for up, forward in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            base = np.eye(4)
            base[:3] = np.column_stack([forward * x, np.cross(up * z, forward * x), up * z, origin])
            yield base

    def screws(self, base: Array) -> Array:
        axes, points = self.axes @ base[:3, :3], (self.points - base[:3, 3]) @ base[:3, :3]
        return np.hstack([axes, np.cross(points, axes) * ~self.sliding[:, None]])


def branches(arm: Arm) -> list[Array]:
    """The group's joints, split by the joint through which they hang from the fixed links."""
    rows, parts = arm.chain.frames.rows, list[list[int]]()
    for span in limb_frames(rows):  # a mimic's source counts where it first appears
        parts.append([j for j in dict.fromkeys(rows["variable"][span].tolist()) if not any(j in p for p in parts)])
    return [np.array(part) for part in parts if part]


def kinematics_of(arm: Arm, columns: Array) -> Kinematics:
    axes = _Axes(arm, columns)
    base, count = next(axes.bases()), len(columns)
    joints = np.array([count // 2, max(count - 2, count // 2), count - 1])
    points = np.array([*axes.points[joints[:-1]], axes.hand])
    return Kinematics(axes.parents, axes.sliding, axes.screws(base), joints, (points - base[:3, 3]) @ base[:3, :3])


def lined_up(arm: Arm, columns: Array, kinematics: Kinematics) -> Limb | None:
    """None unless these joints have the same axes, or the same reversed."""
    if len(columns) != len(kinematics.parents):
        return None
    axes, fits = _Axes(arm, columns), []
    if (axes.parents != kinematics.parents).any() or (axes.sliding != kinematics.sliding).any():
        return None
    for base in axes.bases():
        screws = axes.screws(base)
        signs = np.sign((screws[:, :3] * kinematics.screws[:, :3]).sum(axis=1))
        if np.abs(screws * signs[:, None] - kinematics.screws).max() < TOLERANCE:
            fits.append((signs, base))
    if not fits:
        return None
    signs, base = max(fits, key=lambda fit: fit[0].sum())
    in_root = np.column_stack([kinematics.key_points, np.ones(KEY_POINTS)]) @ base.T
    local = [inverse(axes.poses[joint]) @ point for joint, point in zip(kinematics.key_joints, in_root, strict=True)]
    return Limb(
        columns, signs, axes.frames, inverse(base), axes.frames[kinematics.key_joints], np.array(local), kinematics
    )


def limbs_with(arm: Arm, kinematics: Kinematics) -> list[Limb]:
    """The whole group as limbs that all have these kinematics; empty if it is not made of such."""
    parts = branches(arm)
    for split in ([np.concatenate(parts)], parts):
        limbs = [limb for columns in split if (limb := lined_up(arm, columns, kinematics))]
        if len(limbs) == len(split):
            return limbs
    return []


def kinematics_to_learn(arm: Arm) -> Kinematics:
    """One limb's, if all the group's limbs are alike; otherwise the whole group's."""
    parts = branches(arm)
    first = kinematics_of(arm, parts[0])
    return first if limbs_with(arm, first) else kinematics_of(arm, np.concatenate(parts))


def frame_owners(arm: Arm, limbs: list[Limb]) -> Array:
    """For each frame of the chain, the index of the limb that moves it."""
    by_joint = np.zeros(len(arm.joints), np.int64)
    for index, limb in enumerate(limbs):
        by_joint[limb.columns] = index
    return by_joint[arm.chain.frames.rows["variable"]]
