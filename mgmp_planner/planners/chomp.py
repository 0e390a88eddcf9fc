"""CHOMP (Zucker et al., 2013): gradient descent in the metric of the smoothness cost, with momentum.

A push on one control point bends a long stretch of the path. Each step is projected onto the path constraints.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..problem.problem import Path, Problem
from .convex import capped, held
from .descent import Method, settled
from .objective import STRICTER, Objective
from .starts import optimise, prepare

__all__ = ["METHOD", "plan", "prepare"]

ITERATIONS = 60
MOMENTUM = 0.75
LONGEST_STEP = 0.3


def iterate(objective: Objective, controls: Array, round_: int) -> Iterator[tuple[Array, float]]:
    objective.weigh_obstacles(round_)
    controls = held(objective, controls)
    cost, gradient = objective.linearised(controls)
    compliance = objective.spline.compliance * (objective.length / objective.scale)
    rate, move, costs = 0.3 / STRICTER**round_, np.zeros(controls.shape), [cost]
    while len(costs) <= ITERATIONS and not settled(costs, 6, 0.005):
        move = capped(MOMENTUM * move - rate * compliance @ gradient, LONGEST_STEP)
        trial = held(objective, controls + move)
        trial_cost, trial_gradient = objective.linearised(trial)
        if trial_cost < cost:
            controls, cost, gradient, rate = trial, trial_cost, trial_gradient, min(1.2 * rate, 1.0)
        else:
            move, rate = 0.0 * move, 0.4 * rate
        costs.append(cost)
        yield controls, cost


METHOD = Method("chomp", iterate)


def plan(problem: Problem) -> Iterator[Path]:
    return optimise(problem, METHOD)
