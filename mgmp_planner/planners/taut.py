"""Shortens a route to the nearest smooth local optimum that keeps the margin."""

import math
from functools import cache

from ..arrays import Array
from ..kernels.memory import Table
from ..kernels.shortcut import path_length, resample
from ..kernels.tables import World
from ..kernels.tighten import pull_taut, push_clear
from ..problem.problem import Problem
from ..trajectory.smoothing import spline
from .splines import spline_of

SPACING = 0.25  # radians between control points
STIFFNESS = 1.0  # the weight of bending against length: a bend forces the arm to slow down
CLEARING = ((8, 8, 4), (16, 4, 5), (32, 2, 6))  # samples a piece, samples a row, steps: finer until the proof holds


@cache
def _compliance(count: int) -> Array:
    """Scaled so that the solver's softness means the same for any number of control points."""
    return (count - 2) * spline_of(count - 2, STIFFNESS).compliance


def pulled(problem: Problem, route: Array, steps: int, pull: float = 0.2) -> Array:
    """Control points of a shorter spline near the route. It may graze obstacles until it is `cleared`."""
    pieces = 4 * min(max(math.ceil(path_length(route) / SPACING / 4), 3), 24)
    shares, compliance = spline_of(pieces, STIFFNESS).shares, _compliance(pieces + 2)
    controls = resample(route, shares)
    pull_taut(problem.world, controls, shares, compliance, problem.settings.margin, pull, steps)
    return controls


def cleared(problem: Problem, controls: Array) -> Array | None:
    """The nearest control points whose spline is proved free, if there are any."""
    controls, compliance = controls.copy(), _compliance(len(controls))
    for density, run, steps in CLEARING:
        push_clear(problem.world, controls, compliance, problem.settings.margin, density, run, steps)
        if problem.blocked_at(spline(controls), 2) is None:
            return controls
    return None


def nudged(problem: Problem, world: Table[World], route: Array, steps: int) -> Array:
    """Control points of a spline near the route that is pushed clear in this world, which may be a limb's."""
    controls = pulled(problem, route, 0)
    push_clear(world, controls, _compliance(len(controls)), problem.settings.margin, 4, 4, steps)
    return controls
