"""One request's outcome, gathered for drawing: the scene, the motion and the planner's iterations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .arrays import Array
from .errors import InputError
from .problem.problem import Progress
from .problem.space import Space
from .robot.model import Group
from .scene.scene import Scene
from .trajectory.trajectory import Trajectory


@dataclass(frozen=True, eq=False)
class Episode:
    scene: Scene  # with the robot at the start
    group: str
    trajectory: Trajectory | None = None
    progress: Sequence[Progress] = ()
    caption: str = ""

    @classmethod
    def replaying(cls, scene: Scene, trajectory: Trajectory, caption: str = "") -> "Episode":
        """For a saved trajectory, whose joints may be in any order and need not form one of the robot's groups."""
        robot = scene.robot
        for name in trajectory.joints:
            if robot.joint(name).name not in robot.default_positions:
                raise InputError(f"the trajectory moves {name}, which is a fixed or mimic joint")
        joints = tuple(name for name in robot.default_positions if name in trajectory.joints)
        group = next((group for group in robot.groups.values() if group.joints == joints), None)
        if group is None:
            group = Group("trajectory", joints, (robot.joints[joints[-1]].child,))
            scene = replace(scene, robot=replace(robot, groups={**robot.groups, group.name: group}))
        knots = np.ascontiguousarray(trajectory.knots[..., [trajectory.joints.index(name) for name in joints]])
        scene = scene.with_positions(dict(zip(joints, knots[0, 0], strict=True)))
        return cls(scene, group.name, Trajectory(joints, trajectory.nanoseconds, knots), (), caption)

    @cached_property
    def space(self) -> Space:
        return Space(self.scene, self.group)

    @property
    def hands(self) -> tuple[str, ...]:
        return self.space.arm.hands

    def sampled(self, count: int) -> tuple[Array, Array]:
        """Evenly spaced times, and the states at them."""
        if self.trajectory is None:
            raise InputError("there is no trajectory to draw")
        times = np.linspace(0, self.trajectory.duration, count)
        return times, self.trajectory.at(times)

    def traces(self, states: Array) -> Array:
        """Where the hands are in states shaped (..., joint). Shaped (hand, ..., 3)."""
        return np.array([self.space.pose(hand, states)[..., :3, 3] for hand in self.hands])

    def view_direction(self) -> Array:
        """A unit vector towards a good place to look from: beside the hands, a little behind them and above."""
        traces = self.traces(self.sampled(8)[1] if self.trajectory else self.space.current[None])
        traces = traces - self.scene.base[:3, 3]
        ahead, side = traces[:, -1].mean(axis=0), 1 if traces[..., 1].mean() >= 0 else -1
        azimuth, elevation = np.arctan2(ahead[1], ahead[0]) + side * np.radians(113), np.radians(18)
        return np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])

    def strokes(self, progress: Progress, finer: int = 3) -> tuple[Array, Array]:
        """An iteration's hand paths as segments shaped (hand, path, segment, end, 3), and which were redrawn."""
        count = progress.paths.shape[1]
        places = np.linspace(0, count - 1, finer * (count - 1) + 1 if count > 16 else 97)
        before = np.minimum(places.astype(int), max(count - 2, 0))
        after, share = np.minimum(before + 1, count - 1), (places - before)[:, None]
        points = self.traces((1 - share) * progress.paths[:, before] + share * progress.paths[:, after])
        segments = np.stack([points[:, :, :-1], points[:, :, 1:]], axis=-2)
        changed = np.zeros(progress.paths.shape[:2], bool) if progress.changed is None else progress.changed
        return segments, np.broadcast_to((changed[:, before] | changed[:, after])[:, :-1], segments.shape[:3])
