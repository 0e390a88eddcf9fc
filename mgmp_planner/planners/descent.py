"""Runs an optimiser from one start, in ever stricter rounds, until the whole swept motion is proved free."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..problem.problem import Problem, Progress
from ..trajectory.smoothing import spline
from .objective import Objective
from .splines import bases, curve

ROUNDS = 7
LAST_CHANCE = 3  # the round after which every sample must be free
HOPELESS = 0.02  # metres inside an obstacle, or radians outside a constraint, after an exact round
FINE = 24  # samples to a piece, in the search for what slipped between the objective's samples
RESERVE, MOST_RESERVE = 0.3, 0.05  # the share of the time, and the most seconds, kept for timing and the proof


class Method(NamedTuple):
    """`iterate(objective, controls, round)` yields control points and their cost, which never rises in a round."""

    name: str
    iterate: Callable[[Objective, Array, int], Iterator[tuple[Array, float]]]


def last_moment(problem: Problem) -> float:
    """When to stop improving a path, on the monotonic clock, so that it can still be finished."""
    budget = problem.budget
    return budget.deadline - min(RESERVE * (budget.deadline - budget.began), MOST_RESERVE)


def settled(costs: list[float], patience: int, gain: float) -> bool:
    """True if the last `patience` iterations have lowered the cost by less than this share of it."""
    return len(costs) > patience and costs[-1 - patience] - costs[-1] < gain * costs[-1]


def _room(problem: Problem, states: Array, within: float) -> Array:
    room = problem.space.clearance(states, within)[0]
    return np.minimum(room, problem.path_constraints.slack(states)) if len(problem.path_constraints.table) else room


def _tight_places(objective: Objective, controls: Array) -> Array:
    """Where along the sweep the clearance, or a constraint's slack, dips near zero."""
    places, near = (np.arange(FINE * objective.pieces) + 0.5) / FINE, 0.5 * objective.problem.settings.margin
    room = _room(objective.problem, bases(objective.pieces, places)[0] @ controls, near)
    around = np.concatenate([[np.inf], room, [np.inf]])
    return places[(room < 0.9 * near) & (room <= around[2:]) & (room < around[:-2])]


def descend(problem: Problem, method: Method, route: Array, until: float, gently: bool = False) -> Array | None:
    """Control points of a proved spline at a local optimum near the route; None if it is stuck, or late.

    It takes no step after the moment `until`. Go `gently` from a route that is free, which must not lose its way.
    """
    with problem.stage("optimise"):
        objective = Objective(problem, route, 1.5 if gently else 1.0)
        controls = last_free = objective.first
        for round_ in range(int(gently), ROUNDS):
            for iterate, cost in method.iterate(objective, controls, round_):
                controls = iterate
                if gently and problem.looks_free(curve(controls, 2)):
                    last_free = controls
                if problem.watcher:
                    problem.watcher(Progress(method.name, curve(controls, 4)[None], np.array([cost])))
                if time.monotonic() > until or problem.budget.cancelled:
                    break
            problem.budget.check(f"optimising with {method.name}")
            depth = -_room(problem, objective.basis @ controls, 1e-4).min()
            if depth < 0 and (place := problem.blocked_at(spline(controls), 2)) is None:
                problem.found_first_path()
                return controls
            stuck = round_ and depth > (HOPELESS if round_ < LAST_CHANCE + gently else 0)
            if time.monotonic() > until or (stuck and not gently):
                break
            if depth < 0:
                objective.watch(np.append(_tight_places(objective, controls), [place]))
            if stuck or (gently and round_ > LAST_CHANCE):  # it has cut through something, which was cheaper
                controls = last_free
    return None
