"""Drives the compiled RRT-Connect search in slices, so that Ctrl-C works and more goals can be added."""

import math
import threading
import time
from functools import reduce

import numpy as np

from ..arrays import Array
from ..kernels import rrt
from ..kernels.memory import Table
from ..kernels.shortcut import side_by_side
from ..kernels.tables import World
from ..kernels.tree import Tree
from ..problem.problem import Problem

TREE_NODES = 1 << 14
SLICE = 2000  # samples
LIMB_TRIES = 4  # before the limbs are searched together
_workspace = threading.local()  # trees are reused, because touching fresh memory takes longer than most searches


def _new_tree(dof: int) -> Table[Tree]:
    states, blocks = np.empty((TREE_NODES, dof)), np.empty((TREE_NODES, dof), np.float32)
    parents, marks = np.empty((2, TREE_NODES), np.int64)
    return Tree.one(states=states, blocks=blocks, parents=parents, marks=marks, capacity=TREE_NODES)


def _trees(dof: int) -> Table[Tree]:
    known = vars(_workspace).setdefault("trees", {})
    if dof not in known:
        both = _new_tree(dof), _new_tree(dof)
        known[dof] = Tree.table(np.concatenate([tree.rows for tree in both]), both)
    known[dof].set(count=0)
    return known[dof]


class Search:
    """One RRT-Connect search in a world: the problem's, or a limb's. `route` ends at a goal and may be blocked."""

    def __init__(
        self, problem: Problem, world: Table[World], route: Array, goals: Array | None = None, longest: float = math.inf
    ) -> None:
        self.world, self.route, self.goals = world, route, route[-1:] if goals is None else goals
        self.sampler = rrt.Sampler.table([(problem.settings.sampler_step, longest, 0, 0, 0, 0.0, 0.0)])
        self.trees = _trees(route.shape[1])

    def run(self, samples: int = SLICE) -> Array | None:
        path = rrt.search(self.world, self.sampler, self.trees, self.route, self.goals, samples)
        return path if len(path) else None


def together(parts: list[Array], lag: float = 0.0) -> Array:
    """The limbs' routes as one, at once or with a `lag` of up to ±1 of a route between them."""
    return reduce(lambda first, second: side_by_side(first, second, lag), parts)


def _limb_by_limb(problem: Problem, route: Array) -> tuple[Array, bool]:
    """A route whose limbs each keep clear of the world, if one is found soon, and whether they also pass each other."""
    ends = route[[0, -1]]
    for _ in range(LIMB_TRIES):
        parts = [Search(problem, world, ends[:, variables].copy()).run() for variables, world in problem.limbs]
        if len(found := [part for part in parts if part is not None]) < len(parts):
            break
        for lag in (0.0, 1.0, -1.0):
            if problem.looks_free(route := together(found, lag)):
                return route, True
    return route, False


def sample_path(problem: Problem, samples: int | None = None, seed: Array | None = None) -> Array | None:
    """A polyline to any goal that passes the sampled checks; None after `samples`. Raises when the time is up.

    Whatever is free at either end of a `seed` is kept.
    """
    began, route = time.monotonic(), np.array([problem.start, problem.goals[0]]) if seed is None else seed
    if seed is None and problem.limbs and not problem.world["prove_edges"]:
        route, free = _limb_by_limb(problem, route)
        if free:
            problem.stages.setdefault("first_path", time.monotonic() - began)
            return route
    search, drawn, patience = Search(problem, problem.world, route, problem.goals), 0, SLICE
    while samples is None or drawn < samples:
        count = SLICE if samples is None else min(SLICE, samples - drawn)
        if (path := search.run(count)) is not None:
            began = began if problem.limbs or drawn else search.sampler["began"]
            problem.stages.setdefault("first_path", float(search.sampler["ended"] - began))
            return path
        problem.budget.check()
        drawn += count
        if samples is None and drawn >= patience:
            patience *= 2
            if problem.more_goals():
                search = Search(problem, problem.world, route, problem.goals)
    return None
