"""What the networks are shown of a query. All of it is measured along the straight line, in the limb's own frame.

Distances, gradients and hits mean the same for a box, a mesh, an octomap or a held object.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..kernels.contacts import obstacle_costs
from ..kernels.probes import blocked_limbs, box_distances, obstacle_fields, route_costs
from ..problem.space import Space
from .curves import TOKENS, fade, line, middles, shares_at
from .matching import KEY_POINTS, Limb, frame_owners
from .sketch import sketch

CAPACITY = 6  # obstacles that the encoder takes at once
RANGE = 0.2  # of the reach: an obstacle further than this from the line's key points starts no further subset
FEEL = 0.06  # of the reach: the margin of the obstacle cost
_SHARES, _FINE_SHARES = shares_at(middles(TOKENS)), shares_at(middles(2 * TOKENS))


class Lens(NamedTuple):
    """A prior's own scales and probes."""

    centre: Array  # (joint)
    spread: Array  # (joint)
    reach: Array  # (1)
    probes: Array  # (probe, joint): typical detours, tried before the networks run


class View(NamedTuple):
    """Reversing the token axis and the two ends gives the view of the opposite query."""

    ends: Array  # (..., 2, joint)
    postures: Array  # (..., token, feature)
    hits: Array  # (..., token, probe): the share of the token's stretch over which the probe is blocked
    obstacles: Array  # (..., token, obstacle, feature), the nearest first; zero for none


def lens_in(arrays: Mapping[str, Array]) -> Lens:
    return Lens(*(arrays[f"lens.{name}"].astype(float) for name in Lens._fields))


class Observer:
    def __init__(self, space: Space, limbs: list[Limb], lens: Lens) -> None:
        self.space, self.limbs, self.lens, self.reach = space, limbs, lens, float(lens.reach[0])
        self.world, self.owners = sketch(space), frame_owners(space.arm, limbs)
        phases = middles(TOKENS * (8 if len(lens.centre) <= 3 else 2))  # a point slips through walls that stop an arm
        offsets = np.empty((len(lens.probes), space.dof))
        for limb in limbs:
            offsets[:, limb.columns] = lens.probes * limb.signs
        self._probe_shares, self._detours = shares_at(phases), fade(phases)[:, None, None] * offsets

    def views(self, start: Array, goal: Array, most_subsets: int = 1) -> View:
        """With a leading axis for the limb. The obstacle axis holds CAPACITY for each subset."""
        space, count = self.space, len(self.limbs)
        trials = (line(start, goal, self._probe_shares)[:, None] + self._detours).clip(space.lower, space.upper)
        hits = blocked_limbs(self.world, trials.reshape(-1, space.dof), self.owners, count)
        hits = hits.reshape(count, TOKENS, -1, len(self.lens.probes)).mean(axis=2, dtype=np.float32)
        pushes = obstacle_costs(self.world, line(start, goal, _FINE_SHARES), FEEL * self.reach, -np.inf)[1]
        pushes, states = (pushes[::2] + pushes[1::2]) * (0.3 / self.reach), line(start, goal, _SHARES)
        poses = space.arm.chain.frame_poses(states)
        points = [np.ascontiguousarray(limb.key_positions(poses)) for limb in self.limbs]
        distances = [box_distances(self.world, space.first_object, own.reshape(-1, 3)) for own in points]
        crowd = max(np.count_nonzero(own < RANGE * self.reach) for own in distances)
        slots = CAPACITY * min(max(math.ceil(crowd / CAPACITY), 1), most_subsets)
        ends, postures, obstacles = [], [], []
        for limb, own, near in zip(self.limbs, points, distances, strict=True):
            turn, frames = limb.from_root[:3, :3].T, poses[:, limb.frames, :3]
            axes, origins = frames[..., 2] * limb.signs[:, None], frames[..., 3]
            swings = np.where(limb.kinematics.sliding[:, None], axes, _cross(axes, own[:, -1:] - origins) / self.reach)
            vectors = np.concatenate([axes @ turn, swings @ turn, (own @ turn + limb.from_root[:3, 3]) / self.reach], 1)
            joints = (limb.own(states) - self.lens.centre) / self.lens.spread
            postures.append(np.concatenate([joints, np.tanh(limb.own(pushes)), vectors.reshape(TOKENS, -1)], 1))
            ends.append((limb.own(np.array([start, goal])) - self.lens.centre) / self.lens.spread)
            chosen = space.first_object + near.argsort(kind="stable")[:slots]
            obstacles.append(self._obstacles(chosen, slots, own, turn, swings))
        return View(np.array(ends, np.float32), np.array(postures, np.float32), hits, np.array(obstacles, np.float32))

    def _obstacles(self, chosen: Array, slots: int, points: Array, turn: Array, swings: Array) -> Array:
        """For each obstacle: its nearness and normal at each key point, its push on the hand, and its box."""
        found, rows = np.zeros((slots, TOKENS, 4 * KEY_POINTS + 6 + swings.shape[1])), self.space.obstacles.rows[chosen]
        fields = obstacle_fields(self.world, chosen, points.reshape(-1, 3)).reshape(-1, TOKENS, KEY_POINTS, 4)
        nearness = 1.0 - np.tanh(fields[..., :1] * (3 / self.reach))
        normals, used = fields[..., 1:] * nearness, found[: len(chosen)]
        used[..., :KEY_POINTS] = nearness[..., 0]
        used[..., KEY_POINTS : 4 * KEY_POINTS] = (normals @ turn).reshape(-1, TOKENS, 3 * KEY_POINTS)
        used[..., 4 * KEY_POINTS : -6] = 2 * np.einsum("tjk,otk->otj", swings, normals[:, :, -1])
        used[..., -6:-3] = np.tanh((rows["pose"][:, None, 3, :3] - points[:, -1]) @ turn * (2 / self.reach))
        used[..., -3:] = np.tanh(rows["half"][:, None, :3] @ np.abs(rows["pose"][:, :3, :3] @ turn) * (2 / self.reach))
        return found.swapaxes(0, 1)


def _cross(a: Array, b: Array) -> Array:
    """np.cross takes several times as long on arrays this small."""
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def rehearse_kernels(space: Space) -> None:
    world, states, points = sketch(space), np.zeros((2, space.dof)), np.zeros((1, 3))
    blocked_limbs(world, states, np.zeros(len(space.arm.chain.frames), np.int64), 1)
    box_distances(world, 0, points), obstacle_fields(world, np.zeros(1, np.int64), points)
    route_costs(world, states[None], 1, 0.1, 1.0)
