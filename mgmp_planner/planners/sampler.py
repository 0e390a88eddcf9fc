"""Drives the compiled RRT-Connect search in slices, so that Ctrl-C works and more goals can be added."""

import threading

import numpy as np

from ..arrays import Array
from ..kernels import rrt
from ..kernels.memory import Table
from ..problem.problem import Problem

TREE_NODES = 1 << 14
SLICE = 2000  # samples
_workspace = threading.local()  # trees are reused, because touching fresh memory takes longer than most searches


def _new_tree(dof: int) -> Table[rrt.Tree]:
    states, blocks = np.empty((TREE_NODES, dof)), np.empty((TREE_NODES, dof), np.float32)
    return rrt.Tree.one(states=states, blocks=blocks, parents=np.empty(TREE_NODES, np.int64), capacity=TREE_NODES)


def _trees(dof: int) -> Table[rrt.Tree]:
    known = vars(_workspace).setdefault("trees", {})
    if dof not in known:
        both = _new_tree(dof), _new_tree(dof)
        known[dof] = rrt.Tree.table(np.concatenate([tree.rows for tree in both]), both)
    known[dof].set(count=0)
    return known[dof]


def sample_path(problem: Problem, samples: int | None = None) -> Array | None:
    """A polyline to any goal that passes the sampled checks; None after `samples`. Raises when the time is up."""
    sampler = rrt.Sampler.table([(problem.settings.sampler_step, 0.7, 0.75, 0.0)])
    trees, drawn, patience = _trees(problem.space.dof), 0, SLICE
    while samples is None or drawn < samples:
        count = SLICE if samples is None else min(SLICE, samples - drawn)
        path = rrt.search(problem.world, sampler, trees, problem.start, problem.goals, count)
        if len(path):
            problem.stages.setdefault("first_path", float(sampler["seconds"]))
            return path
        problem.budget.check()
        drawn += count
        if samples is None and drawn >= patience:
            patience *= 2
            if problem.more_goals():
                trees.set(count=0)
    return None
