"""Shortens a route to the nearest smooth local optimum that keeps the margin."""

import math
from functools import cache

import numpy as np

from ..arrays import Array
from ..kernels.memory import Table
from ..kernels.shortcut import path_length, resample
from ..kernels.tables import World
from ..kernels.tighten import pull_taut, push_clear
from ..problem.problem import Problem
from ..trajectory.smoothing import spline

SPACING = 0.25  # radians between control points
STIFFNESS = 1.0  # the weight of bending against length: a bend forces the arm to slow down
CLEARING = ((8, 8, 4), (16, 4, 5), (32, 2, 6))  # samples a piece, samples a row, steps: finer until the proof holds


@cache
def spline_metric(count: int) -> tuple[Array, Array]:
    """For `count` control points: where they lie along a straight line, and how they yield to a push (ends fixed)."""
    spans = np.ones(count - 1)
    spans[[0, -1]] = 0.5
    velocity = np.diff(np.eye(count), axis=0) / spans[:, None]
    bending = np.diff(velocity, axis=0)
    energy = velocity.T @ (velocity * spans[:, None]) + STIFFNESS * bending.T @ bending
    compliance = np.zeros((count, count))
    compliance[1:-1, 1:-1] = np.linalg.inv(energy[1:-1, 1:-1])
    return np.append(0.0, spans.cumsum()) / spans.sum(), compliance


def pulled(problem: Problem, route: Array, steps: int, pull: float = 0.2, world: Table[World] | None = None) -> Array:
    """Control points of a shorter spline near the route. It may graze obstacles until it is `cleared`.

    With a limb's `world`, the route is that limb's.
    """
    pieces = 4 * min(max(math.ceil(path_length(route) / SPACING / 4), 3), 24)
    shares, compliance = spline_metric(pieces + 2)
    controls = resample(route, shares)
    pull_taut(world or problem.world, controls, shares, compliance, problem.settings.margin, pull, steps)
    return controls


def cleared(problem: Problem, controls: Array) -> Array | None:
    """The nearest control points whose spline is proved free, if there are any."""
    controls, compliance = controls.copy(), spline_metric(len(controls))[1]
    for density, run, steps in CLEARING:
        push_clear(problem.world, controls, compliance, problem.settings.margin, density, run, steps)
        if problem.blocked_at(spline(controls), 2) is None:
            return controls
    return None
