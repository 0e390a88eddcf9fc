"""Rounds a polyline's corners into a chain of quadratic Bézier curves."""

import numpy as np

from ..arrays import Array
from ..problem.problem import Problem

SMALLEST_BLEND = 0.02  # of the largest that fits; a corner that needs less is taken at rest
LEAST_SEGMENT = 1e-7


def without_repeats(waypoints: Array) -> Array:
    """Keeps both ends exactly, and at least two rows."""
    steps = np.abs(waypoints[1:] - waypoints[:-1]).max(axis=1)
    if len(steps) and steps.min() > LEAST_SEGMENT:
        return waypoints
    inner = waypoints[1:-1][steps[:-1] > LEAST_SEGMENT]
    if len(inner) and np.abs(inner[-1] - waypoints[-1]).max() <= LEAST_SEGMENT:
        inner = inner[:-1]
    return np.concatenate([waypoints[:1], inner, waypoints[-1:]])


def spline(waypoints: Array) -> Array:
    """The clamped quadratic B-spline with these control points: every corner rounded as widely as it can be."""
    if len(waypoints) == 2:
        return np.array([waypoints[0], (waypoints[0] + waypoints[1]) / 2, waypoints[1]])
    chain = np.empty((2 * len(waypoints) - 3, waypoints.shape[1]))
    chain[1::2], chain[2:-1:2] = waypoints[1:-1], (waypoints[1:-2] + waypoints[2:-1]) / 2
    chain[0], chain[-1] = waypoints[0], waypoints[-1]
    return chain


def _blend(widest: Array, share: float) -> Array:
    return widest if share == 1.0 else widest[1] + share * (widest - widest[1])


def proved_blends(problem: Problem, waypoints: Array, extra: float) -> list[Array]:
    """Round each corner as widely as can be proved to keep `extra` metres. The motion rests between the chains."""
    widest, chains, points = spline(waypoints), [], [waypoints[0]]

    def go_straight(end: Array) -> None:
        if np.abs(end - points[-1]).max() > 0:
            points.extend([(points[-1] + end) / 2, end])

    for corner in range(len(waypoints) - 2):
        three, share = widest[2 * corner : 2 * corner + 3], 1.0
        while share >= SMALLEST_BLEND and problem.blocked_at(_blend(three, share), 2, extra) is not None:
            share *= 0.6
        if share >= SMALLEST_BLEND:
            go_straight(_blend(three, share)[0])
            points.extend(_blend(three, share)[1:])
        else:
            go_straight(three[1])
            chains.append(np.array(points))
            points = [three[1]]
    go_straight(waypoints[-1])
    return [*chains, np.array(points)]
