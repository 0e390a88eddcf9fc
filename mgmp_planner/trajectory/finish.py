"""Smooths, times and certifies a planner's path, giving up smoothness step by step where the proof needs it."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..errors import ErrorCode, PlanningError
from ..problem.problem import Problem
from .certify import objection
from .smoothing import proved_blends, spline, without_repeats
from .timing import timed
from .trajectory import Trajectory

SPEED_SAMPLES = 8  # between knots, for the link speed limit


def _ways_to_follow(problem: Problem, waypoints: Array) -> Iterator[tuple[list[Array], int]]:
    """Curves and their refinement, the quickest motion first. The last follows the polyline exactly."""
    widest = spline(waypoints)
    yield [widest], 1
    if problem.blocked_at(widest, 2) is None:
        yield [widest], 3
        yield [widest], 9
    if problem.proves(waypoints):
        for extra, refinement in ((1e-3, 2), (1e-4, 6)):
            yield proved_blends(problem, waypoints, extra), refinement
        yield [spline(np.array(ends)) for ends in itertools.pairwise(waypoints)], 1


def _within_link_speed(problem: Problem, trajectory: Trajectory) -> Trajectory:
    request = problem.request
    if not request.max_link_speed:
        return trajectory
    times = np.interp(
        np.arange(SPEED_SAMPLES * (len(trajectory.knots) - 1) + 1) / SPEED_SAMPLES,
        np.arange(len(trajectory.knots)),
        trajectory.times,
    )
    fastest = 0.0
    for link in [request.speed_limited_link] if request.speed_limited_link else problem.space.arm.group.tips:
        points = problem.space.pose(link, trajectory.at(times))[:, :3, 3]
        fastest = max(fastest, (np.linalg.norm(np.diff(points, axis=0), axis=1) / np.diff(times)).max())
    factor = 1.005 * fastest / request.max_link_speed
    return trajectory.slowed(factor) if factor > 1 else trajectory


def finish(problem: Problem, waypoints: Array) -> Trajectory | PlanningError:
    """The certified trajectory, or the certifier's objection to the last attempt."""
    waypoints = np.array(waypoints, float, order="C")
    if waypoints.shape[1:] != (problem.space.dof,) or not len(waypoints) or not np.isfinite(waypoints).all():
        message = f"the path must be one or more rows of {problem.space.dof} finite values"
        return PlanningError(message, ErrorCode.INVALID_MOTION_PLAN)
    outside = np.maximum(problem.space.lower - waypoints, waypoints - problem.space.upper).max(axis=0)
    if outside.max() > 1e-9:
        message = f"the path takes {problem.space.joints[outside.argmax()]} past its limits or its path constraint"
        return PlanningError(message, ErrorCode.INVALID_MOTION_PLAN)
    for curves, refinement in _ways_to_follow(problem, without_repeats(waypoints)):
        with problem.stage("timing"):
            trajectory = _within_link_speed(problem, timed(problem.space.joints, curves, problem.limits, refinement))
        with problem.stage("proof"):
            error = objection(problem, trajectory)
        if error is None:
            return trajectory
    assert error is not None
    return error
