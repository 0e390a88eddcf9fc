"""Looks for ever shorter routes. Effort is counted in the kernels' work, so that the clock never changes an answer."""

import math
import time

import numpy as np

from ..arrays import Array
from ..kernels.memory import Table
from ..kernels.shortcut import path_length, shortcut
from ..kernels.tables import World
from ..problem.problem import Problem
from .descent import last_moment
from .sampler import Search, sample_path, together

RATE = 500.0  # work for each radian of detour
MOST_DETOUR = 3.0  # radians: a longer one earns no more work
SAMPLES = 300  # for each further search
BOUND = 0.5  # of the best detour so far, which a further search must stay within
ROUGH, FINE = 10, 40  # shortcuts for every route, and for each radian of the best one's detour
SEARCH_WORK = 20  # what setting up a search costs


def detour(route: Array) -> float:
    """How much longer than a straight line the route is, up to MOST_DETOUR."""
    return min(path_length(route) - math.dist(route[0], route[-1]), MOST_DETOUR)


def _shorter_in(problem: Problem, world: Table[World], route: Array, goals: Array) -> Array:
    """The shortest of this free route and those that the work allows, after shortcuts."""
    best, began, until = shortcut(world, route, ROUGH), world["work"], last_moment(problem)
    spent, turn, distances = 0, 0, np.linalg.norm(goals - route[0], axis=1)
    while spent < RATE * min((length := path_length(best)) - distances[0], MOST_DETOUR) - SEARCH_WORK:
        if time.monotonic() > until or problem.budget.cancelled:
            break
        index, turn = turn % np.count_nonzero(distances < length), turn + 1
        longest = distances[index] + BOUND * (length - distances[index])
        found = Search(problem, world, np.array([route[0], goals[index]]), None, longest).run(SAMPLES)
        if found is not None and path_length(found := shortcut(world, found, ROUGH)) < length:
            best = found
        spent = world["work"] - began + SEARCH_WORK * turn
    return shortcut(world, best, int(FINE * (0.5 + detour(best))))


def shorter(problem: Problem, route: Array) -> Array:
    """A free polyline to any goal that is no longer than this one."""
    if not problem.limbs or problem.world["prove_edges"]:
        return _shorter_in(problem, problem.world, route, problem.goals)
    own = [(world, route[:, variables].copy()) for variables, world in problem.limbs]
    joined = together([_shorter_in(problem, world, part, part[-1:]) for world, part in own])
    if not problem.looks_free(joined):  # the limbs meet
        mended = sample_path(problem, SAMPLES, joined)
        routes = [route] if mended is None else [route, mended]
        return min((shortcut(problem.world, found, 2 * FINE) for found in routes), key=path_length)
    return min(joined, route, key=path_length)
