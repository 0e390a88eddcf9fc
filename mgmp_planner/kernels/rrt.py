"""RRT-Connect with balanced trees. Most samples are drawn near a tree's own nodes, which finds narrow passages."""

import numpy as np

from ..arrays import Array
from .clock import now, out_of_time
from .compile import helper, kernel
from .constraints import slack_at
from .edges import copy_state, distance, edge_free, interpolate
from .ik import Goal, project
from .memory import Pointer, Struct, data, stack_allocator
from .random import between, uniform
from .tables import MAX_JOINTS, World, as_singles, stack_doubles
from .vectors import LANES, Lanes, first_bit, item, least, splat, vmin, where_less

FAR = 1e18


class Tree(Struct):
    states: Pointer[float]
    blocks: Pointer[Lanes]  # the same states, LANES at a time, for the nearest-neighbour scan
    parents: Pointer[int]
    count: int
    capacity: int


class Sampler(Struct):
    """The search's settings, and the time it has taken."""

    step: float  # the longest edge
    local_share: float
    local_radius: float
    seconds: float


stack_goals = stack_allocator(Goal)


@helper
def _add(tree: Tree, q: Pointer[float], dof: int, parent: int) -> int:
    index = tree.count
    block = tree.blocks + (index >> 4) * dof
    for j in range(dof):
        if index & (LANES - 1) == 0:
            block[j] = splat(FAR)
        tree.states[index * dof + j] = as_singles(block + j)[index & (LANES - 1)] = q[j]
    tree.parents[index], tree.count = parent, index + 1
    return index


@helper
def _nearest(tree: Tree, q: Pointer[float], dof: int) -> int:
    best, where, target = splat(1e30), splat(0.0), as_singles(stack_doubles(MAX_JOINTS))
    for j in range(dof):
        target[j] = q[j]
    for index in range((tree.count + LANES - 1) >> 4):
        block, square = tree.blocks + index * dof, splat(0.0)
        for j in range(dof):
            difference = block[j] - target[j]
            square += difference * difference
        where, best = where_less(square, best, index, where), vmin(square, best)
    lane = first_bit(~(least(best) < best))
    return int(item(where, lane)) * LANES + lane


@helper
def _sample(w: World, sampler: Sampler, tree: Tree, out: Pointer[float]) -> None:
    radius, centre = FAR, tree.states
    if uniform(w.random) < sampler.local_share:
        radius, centre = sampler.local_radius, tree.states + int(uniform(w.random) * tree.count) * w.dof
    for j in range(w.dof):
        out[j] = between(w.random, max(w.lower[j], centre[j] - radius), min(w.upper[j], centre[j] + radius))


@helper
def _extend(w: World, sampler: Sampler, tree: Tree, index: int, target: Pointer[float]) -> tuple[int, bool]:
    """One step from a node. Returns the new node, or -1, and whether it is the target."""
    origin, q, goal = tree.states + index * w.dof, stack_doubles(MAX_JOINTS), stack_goals(1)
    goal.count, goal.lower, goal.upper = 0, w.lower, w.upper
    away, step = distance(origin, target, w.dof), sampler.step
    for _ in range(4 if w.constraint_count else 1):  # a shorter chord strays less from a curved constraint
        interpolate(origin, target, min(1.0, step / max(away, 1e-12)), w.dof, q)
        arrived, step = away <= step, 0.4 * min(step, away)
        if w.constraint_count and not (arrived and slack_at(w, w.constraints, w.constraint_count, q) >= 0.0):
            arrived = False
            if not project(w, goal, q, 8) or distance(q, target, w.dof) > away - 0.25 * step:
                continue
        if tree.count < tree.capacity and edge_free(w, origin, q):
            return _add(tree, q, w.dof, index), arrived
    return -1, False


@helper
def _depth(tree: Tree, index: int) -> int:
    depth = 0
    while index >= 0:
        index, depth = tree.parents[index], depth + 1
    return depth


@helper
def _join(trees: Pointer[Tree], from_start: int, from_goal: int, dof: int) -> Array:
    """The path through two nodes that hold the same state."""
    meeting = _depth(trees[0], from_start) - 1
    path = np.empty((meeting + _depth(trees[1], from_goal), dof))
    for side in range(2):
        index, place = from_goal if side else from_start, meeting
        while index >= 0:
            if side == 0 or place > meeting or trees[1].parents[index] < 0:
                copy_state(trees[side].states + index * dof, dof, data(path) + place * dof)
            index, place = trees[side].parents[index], place + (1 if side else -1)
    return path


@helper
def _plant(w: World, trees: Pointer[Tree], start: Array, goals: Array) -> Array:
    """Begin both trees. Returns a straight path if the first goal has one."""
    trees[0].count = trees[1].count = 0
    _add(trees[0], data(start), w.dof, -1)
    for i in range(len(goals)):
        _add(trees[1], data(goals) + i * w.dof, w.dof, -1)
    path = np.empty((2 if edge_free(w, data(start), data(goals)) else 0, w.dof))
    for i in range(len(path)):
        copy_state(trees[i].states, w.dof, data(path) + i * w.dof)
    return path


@kernel
def search(w: World, sampler: Sampler, trees: Pointer[Tree], start: Array, goals: Array, samples: int) -> Array:
    """Draw up to `samples`. Returns the path, or no rows; then a further call goes on. Empty or full trees restart."""
    began, target, path = now(), stack_doubles(MAX_JOINTS), np.empty((0, w.dof))
    if trees[0].count == 0 or max(trees[0].count, trees[1].count) == trees[0].capacity:
        path = _plant(w, trees, start, goals)
    side = 0
    for sample in range(samples):
        if len(path) or (sample & 15 == 15 and out_of_time(w)):
            break
        side = 1 - side if trees[1 - side].count < 2 * trees[side].count else side
        tree, other = trees[side], trees[1 - side]
        _sample(w, sampler, tree, target)
        new, _ = _extend(w, sampler, tree, _nearest(tree, target, w.dof), target)
        if new < 0:
            continue
        reached, arrived = _nearest(other, tree.states + new * w.dof, w.dof), False
        while reached >= 0 and not arrived:
            reached, arrived = _extend(w, sampler, other, reached, tree.states + new * w.dof)
        if arrived:
            path = _join(trees, reached if side else new, new if side else reached, w.dof)
    sampler.seconds += now() - began
    return path
