"""For a motion that is under way: is the rest of it still free, and how soon can it come to rest on its path?"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import ErrorCode, PlanningError
from ..problem.problem import Problem
from ..problem.request import Request, joint_goal
from ..scene.scene import Scene
from ..settings import Settings
from .certify import objection
from .trajectory import Trajectory

LEAST_STEP = 0.001  # seconds between knots
BRAKING_KNOTS = 12
MOST_TRIES = 48
_DELAYS = np.concatenate([[0.0], np.geomspace(0.002, 0.9, 23)])  # shares of the time that is left
_PHASES = np.linspace(0.0, 1.0, 33)


def leg(scene: Scene, request: Request, settings: Settings, trajectory: Trajectory, knot: int = 0) -> Problem:
    """The problem that the trajectory solves from this knot on. Raises PlanningError if either end is blocked."""
    start, end = (dict(zip(trajectory.joints, trajectory.positions[i].tolist(), strict=True)) for i in (knot, -1))
    plain = replace(request, start=start, goal=joint_goal(end, 1e-9), alternatives=(), seeds=(), time=math.inf)
    return Problem(scene, plain, settings)


def obstruction(
    scene: Scene, request: Request, settings: Settings, trajectory: Trajectory, seconds: float
) -> PlanningError | None:
    """None if the motion is proved free in this scene, and within the path constraints, from this time on."""
    code = ErrorCode.MOTION_PLAN_INVALIDATED_BY_ENVIRONMENT_CHANGE
    knot = int(np.clip(np.searchsorted(trajectory.times, seconds, "right") - 1, 0, len(trajectory.knots) - 2))
    try:
        problem = leg(scene, request, settings, trajectory, knot)
    except PlanningError as error:
        contact, detail = error.contact, str(error)
    else:
        if (place := problem.blocked_at(trajectory.bezier[0][5 * knot :], 5, extra=0.0)) is None:
            return None
        q = trajectory.at(np.interp(knot + place, np.arange(len(trajectory.knots)), trajectory.times))
        contact = next(((first, second) for first, second, _ in problem.space.contacts(q)), None)
        detail = problem.path_constraints.fault(q) or "it can no longer be proved free"
    return PlanningError(f"{contact[1]} is in the way of {contact[0]}" if contact else detail, code, contact)


def _pace(phase: Array, lasting: Array | float) -> tuple[Array, Array, Array, Array]:
    """The motion's own clock, and its three derivatives, as its rate falls smoothly from one to zero."""
    u = phase
    return (
        lasting * (u - u**3 + u**4 / 2),
        1 - 3 * u**2 + 2 * u**3,
        6 * u * (u - 1) / lasting,
        (12 * u - 6) / lasting**2,
    )


def _braking(trajectory: Trajectory, begin: float, lasting: float) -> Trajectory:
    """The same motion until `begin`, and then the same path. A knot goes at each old one, where the jerk jumps."""
    times = trajectory.times
    kept = int(np.searchsorted(times, begin - LEAST_STEP))
    fine = np.linspace(0.0, 1.0, 257)
    old = np.interp(times[(times > begin) & (times < begin + lasting / 2)] - begin, _pace(fine, lasting)[0], fine)
    even, least = np.linspace(0.0, 1.0, BRAKING_KNOTS + 1), LEAST_STEP / lasting
    old = old[(old > least) & (old < 1 - least)]
    inner = even[1:-1][np.abs(even[1:-1, None] - old).min(axis=1, initial=1.0) > 0.3 / BRAKING_KNOTS]
    nanoseconds = np.round(1e9 * (begin + lasting * np.unique([0.0, *old, *inner, 1.0]))).astype(np.int64)
    elapsed = (nanoseconds - nanoseconds[0]) * 1e-9
    clock, rate, change, _ = _pace(elapsed[:, None] / elapsed[-1], elapsed[-1])
    q, v, a = (trajectory.at(nanoseconds[0] * 1e-9 + clock[:, 0], order) for order in range(3))
    knots = np.stack([q, v * rate, a * rate**2 + v * change], axis=1)
    knots[-1, 1:] = 0.0
    joined = np.concatenate([trajectory.nanoseconds[:kept], nanoseconds])
    return Trajectory(trajectory.joints, joined, np.concatenate([trajectory.knots[:kept], knots]))


def _stops(trajectory: Trajectory, earliest: float, limits: Array) -> Iterator[Trajectory]:
    """Those within the limits, the shortest first. Where a joint is already at a limit, braking has to wait."""
    left = trajectory.duration - earliest
    if left < 20 * LEAST_STEP:
        return
    grid = np.broadcast_arrays(earliest + left * _DELAYS[:, None], np.geomspace(20 * LEAST_STEP, 2 * left, 32))
    begins, lastings = (values[grid[0] + grid[1] / 2 <= trajectory.duration] for values in grid)
    order = np.argsort(begins + lastings / 2)
    moments = earliest + left * np.linspace(0.0, 1.0, 256) ** 2  # closest together where a stop is likeliest
    table = np.stack([trajectory.at(moments, derivative) for derivative in (1, 2, 3)])
    tries = 0
    for batch in np.array_split(order, max(len(order) // 64, 1)):
        clock, rate, change, jolt = (x[..., None] for x in _pace(_PHASES, lastings[batch, None]))
        v, a, j = table[:, np.searchsorted(moments, begins[batch, None] + clock[..., 0]).clip(0, len(moments) - 1)]
        fits = (np.abs(a * rate**2 + v * change) <= limits[1]).all(axis=(1, 2))
        fits &= (np.abs(j * rate**3 + 3 * a * rate * change + v * jolt) <= limits[2]).all(axis=(1, 2))
        for index in batch[fits][: MOST_TRIES // 4]:
            stop = _braking(trajectory, begins[index], lastings[index])
            if (stop.bezier[1][2:] <= limits).all():
                yield stop
            if (tries := tries + 1) == MOST_TRIES:
                return


def stop_along(
    scene: Scene, request: Request, settings: Settings, trajectory: Trajectory, earliest: float
) -> Trajectory:
    """A certified motion that is this one until `earliest` seconds, and then comes to rest on its path.

    `scene` is one in which the trajectory is valid. If it cannot stop sooner than it does, it is returned itself.
    """
    settings = replace(settings, clearance=0.0)  # the path is the same, and what it keeps depends on its ends
    limits = leg(scene, request, settings, trajectory).limits
    for stop in _stops(trajectory, max(earliest, trajectory.times[0] + 2 * LEAST_STEP), limits):
        try:
            if objection(leg(scene, request, settings, stop), stop) is None:
                return stop
        except PlanningError:  # it would rest too near an obstacle to start from again
            continue
    return trajectory
