"""Mends a motion that a changed scene has blocked."""

from typing import Any

from .pipeline import Response, plan
from .problem.problem import Watcher
from .problem.request import Request, Seed, joint_goal
from .scene.scene import Scene
from .settings import Settings
from .trajectory.trajectory import Trajectory


def repair(
    scene: Scene,
    motion: Trajectory | Seed,
    settings: Settings | None = None,
    watcher: Watcher | None = None,
    **request: Any,
) -> Response:
    """A certified motion between the same ends, found by searching from this one's tokens. A free route is kept.

    Further keywords are fields of the Request, such as `time`, `path_constraints` or `velocity_scaling`.
    """
    route = motion if isinstance(motion, Seed) else Seed(motion.joints, motion.positions)
    start, goal = (dict(zip(route.joints, q, strict=True)) for q in route.waypoints[[0, -1]].tolist())
    fields: dict[str, Any] = {"goal": joint_goal(goal), "start": start, "planner": "mgmp", "seeds": [route], **request}
    group = fields.pop("group", None) or scene.robot.group_with(route.joints).name
    return plan(scene, Request(group, **fields), settings or Settings(), None, watcher)
