"""Mends a motion that a changed scene has blocked."""

from typing import Any

import numpy as np

from .pipeline import Response, plan
from .problem.arm import arm_for
from .problem.problem import Watcher
from .problem.request import Request, Seed, joint_goal
from .scene.scene import Scene
from .settings import Settings
from .trajectory.trajectory import Trajectory

FULL_SPEED = 0.95  # of a limit: smooth timing stays a little below it


def used_scaling(scene: Scene, motion: Trajectory) -> dict[str, float]:
    """The shares of the velocity and acceleration limits that a motion uses, as fields of a Request."""
    arm = arm_for(scene, scene.robot.group_with(motion.joints).name)
    peaks = np.abs(motion.knots[:, 1:, [motion.joints.index(name) for name in arm.group.joints]]).max(axis=0)
    shares = (peaks / arm.limits[:2]).max(axis=1).tolist()
    names = "velocity_scaling", "acceleration_scaling"
    return {name: share if 0 < share < FULL_SPEED else 1.0 for name, share in zip(names, shares, strict=True)}


def repair(
    scene: Scene,
    motion: Trajectory | Seed,
    settings: Settings | None = None,
    watcher: Watcher | None = None,
    **request: Any,
) -> Response:
    """A certified motion between the same ends, found by searching from this one's tokens. A free route is kept.

    It is no faster than the old one. Further keywords are fields of the Request, such as `time`, `path_constraints`
    or `velocity_scaling`.
    """
    route = motion if isinstance(motion, Seed) else Seed(motion.joints, motion.positions)
    start, goal = (dict(zip(route.joints, q, strict=True)) for q in route.waypoints[[0, -1]].tolist())
    fields: dict[str, Any] = {"goal": joint_goal(goal), "start": start, "planner": "mgmp", "seeds": [route]}
    fields |= request if isinstance(motion, Seed) else used_scaling(scene, motion) | request
    group = fields.pop("group", None) or scene.robot.group_with(route.joints).name
    return plan(scene, Request(group, **fields), settings or Settings(), None, watcher)
