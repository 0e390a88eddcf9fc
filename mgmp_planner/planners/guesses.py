"""First guesses for the optimisers: each is the least obstructed of many random detours, and may well collide."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..problem.problem import Problem

DRAWN, RATED, KEPT = 96, 48, 8  # via points near each end
LEG_SAMPLES = 12
BLOCKED = 40.0  # what a radian in collision counts for, against a free one
DEEP = 0.03  # metres inside an obstacle that count as wholly blocked
_SHARES = (np.arange(LEG_SAMPLES)[:, None] + 0.5) / LEG_SAMPLES


def _leg_costs(problem: Problem, begins: Array, ends: Array) -> Array:
    problem.budget.check()
    steps = ends - begins
    states = begins[..., None, :] + _SHARES * steps[..., None, :]
    blocked = np.minimum(problem.space.obstacle_cost(states, 0.005, -np.inf)[0] / DEEP, 1.0)
    if len(problem.path_constraints.table):
        blocked += 0.1 * (-problem.path_constraints.slack(states)).clip(0, 1)  # projection mends most of this
    return np.linalg.norm(steps, axis=-1) * (1.0 + BLOCKED * blocked.mean(axis=-1))


def _vias(problem: Problem, end: Array, other: Array) -> tuple[Array, Array]:
    """Points that are easy to reach from one end, and the cost of each leg."""
    space, rng = problem.space, problem.rng
    centres = end + (other - end) * rng.uniform(0, 0.5, (DRAWN, 1))
    vias = rng.normal(centres, rng.uniform(0.1, 0.9, (DRAWN, 1))).clip(space.lower, space.upper)
    vias = vias[np.argsort(~space.free(vias), kind="stable")[:RATED]]
    costs = _leg_costs(problem, end, vias)
    best = np.argsort(costs - np.linalg.norm(vias - end, axis=1), kind="stable")[:KEPT]
    return vias[best], costs[best]


def guesses(problem: Problem) -> Iterator[Array]:
    """Routes without end, to each goal state in turn."""
    for number in itertools.count(1):
        with problem.stage("guess"):
            if number % 8 == 0:
                problem.more_goals()
            goal = problem.goals[number // 2 % len(problem.goals)]
            early, leaving = _vias(problem, problem.start, goal)
            late, arriving = _vias(problem, goal, problem.start)
            costs = leaving[:, None] + _leg_costs(problem, early[:, None], late[None]) + arriving
            first, second = divmod(int(costs.argmin()), KEPT)
        yield np.array([problem.start, early[first], late[second], goal])
