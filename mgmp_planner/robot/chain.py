"""The frames that a set of joints moves, with every other joint folded into fixed offsets."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array
from ..errors import ErrorCode, InputError, unknown
from ..geometry.poses import IDENTITY, pose, z_onto
from ..kernels.kinematics import frame_matrices
from ..kernels.tables import Frame

if TYPE_CHECKING:
    from .model import Joint, Robot

_z_onto = lru_cache(256)(z_onto)


def _motion(joint: "Joint", value: float) -> Array:
    if joint.kind == "prismatic":
        return pose([value * component for component in joint.axis])
    return pose((0, 0, 0), [*(math.sin(value / 2) * component for component in joint.axis), math.cos(value / 2)])


class Chain:
    """`links` maps each link to the frame that carries it and its pose there. Frame 0 is the robot's root."""

    def __init__(self, robot: "Robot", variables: tuple[str, ...], held: Mapping[str, float]) -> None:
        self.variables = variables
        self.links: dict[str, tuple[int, Array]] = {robot.root: (0, IDENTITY)}
        rows: list[Any] = [(0, 0, 0, False, 0, 0, IDENTITY, 0, 0, 0, -1)]
        for joint in robot.joints.values():
            parent, offset = self.links[joint.parent]
            offset = offset @ joint.origin
            source, multiplier, shift = joint.mimic or (joint.name, 1.0, 0.0)
            if joint.moves and source in variables:
                turn = _z_onto(joint.axis)
                columns, sliding = (offset @ turn).T, joint.kind == "prismatic"
                self.links[joint.child] = (len(rows), turn.T)
                motion = (variables.index(source), sliding, multiplier, shift)
                rows.append((parent, rows[parent][1] + 1, *motion, columns, columns[:, :3].ravel(), 0, 0, -1))
            else:
                value = multiplier * held.get(source, 0.0) + shift if joint.moves else 0.0
                self.links[joint.child] = (parent, offset @ _motion(joint, value) if value else offset)
        self.frames = Frame.table(rows)

    def states(self, values: Any) -> Array:
        """A caller's states, shaped (..., variable), as the rows that a kernel takes."""
        array = np.require(values, float, ["C", "W"])
        if array.shape[-1:] != (len(self.variables),) or not np.isfinite(array).all():
            raise InputError(f"a state needs {len(self.variables)} finite values, for {', '.join(self.variables)}")
        return array.reshape(math.prod(array.shape[:-1]), len(self.variables))

    def frame_poses(self, states: Any) -> Array:
        """Shaped (..., frame, 4, 4), in the root's frame."""
        poses = frame_matrices(self.frames, len(self.frames), self.states(states))
        return poses.swapaxes(-1, -2).reshape(*np.shape(states)[:-1], len(self.frames), 4, 4)

    def link_pose(self, link: str, states: Any) -> Array:
        """Shaped (..., 4, 4), in the root's frame."""
        if link not in self.links:
            raise unknown("link", link, self.links, ErrorCode.INVALID_LINK_NAME)
        frame, offset = self.links[link]
        return self.frame_poses(states)[..., frame, :, :] @ offset
