"""RRT-Connect with balanced trees and lazy edge checks.

A tree grows towards a random state, mostly one near its own newer nodes, or by sliding the hand. Either move goes on
for as long as it stays free, which is what gets a tree through a narrow passage.
"""

import math

from ..arrays import Array
from .clock import now, out_of_time
from .compile import helper, kernel, linked
from .constraints import slack_at
from .edges import SEARCH_EXTRA, distance, edge_free, interpolate, load_edge
from .exact import blocked_lanes
from .ik import Goal, project
from .memory import Pointer, Struct, data, stack_allocator
from .random import between, uniform
from .scan import ANY_HIT
from .slide import backwards, place_state, slide, twist
from .spatial import norm
from .tables import MAX_JOINTS, World, stack_doubles
from .tree import CHECKED, CUT, FAR, GLANCED, Tree, add_node, confirm_branch, joined_path, nearest
from .vectors import ALL_LANES, Vec3, vec3

LOCAL_SHARE, LOCAL_RADIUS = 0.7, 1.0  # of samples, and in radians: up to twice this
SLIDE_SHARE, SLIDE_METRES, SLIDE_STEPS, RETREAT_STEPS = 0.35, 0.115, 6, 3
REPEATS = 3  # of a step towards a sample that was free
CONNECTING = 2.5  # times the step: the longest edge towards the other tree
CONSTRAINED = 0.6  # times the step: the longest edge under path constraints


class Sampler(Struct):
    step: float  # the longest edge towards a sample
    longest: float  # no state is added through which a route would be longer than this
    start: Pointer[float]
    goal: Pointer[float]
    drawn: int
    began: float  # on the monotonic clock
    ended: float


stack_goals = stack_allocator(Goal)


@helper
def _newer_node(w: World, tree: Tree) -> int:
    return int(max(math.sqrt(uniform(w.random)), uniform(w.random)) * tree.count)


@helper
def _any_hand(w: World) -> int:
    """A frame at the end of a chain."""
    index = int(between(w.random, w.first_frame, w.end_frame))
    while index + 1 < w.end_frame and w.frames[index + 1].parent == index:
        index += 1
    return index


@helper
def _jitter(w: World, size: float) -> Vec3:
    return vec3(between(w.random, -size, size), between(w.random, -size, size), between(w.random, -size, size))


@helper
def _extend_within_constraints(w: World, tree: Tree, index: int, target: Pointer[float], step: float) -> int:
    origin, q, goal = tree.states + index * w.dof, stack_doubles(MAX_JOINTS), stack_goals(1)
    goal.count, goal.lower, goal.upper = 0, w.lower, w.upper
    away = distance(origin, target, w.dof)
    for _ in range(4):  # a shorter chord strays less from a curved constraint
        interpolate(origin, target, min(1.0, step / max(away, 1e-12)), w.dof, q)
        arrived, step = away <= step, 0.4 * min(step, away)
        kept = arrived and slack_at(w, w.constraints, w.constraint_count, q) >= 0.0
        if not kept and (not project(w, goal, q, 8) or distance(q, target, w.dof) > away - 0.25 * step):
            continue
        if edge_free(w, origin, q, False):
            return add_node(tree, q, w.dof, index, CHECKED)
    return -1


@linked
def extend_tree(w: World, sampler: Sampler, tree: Tree, index: int, target: Pointer[float], step: float) -> int:
    """The new node, at most `step` from this one, or -1."""
    origin, q = tree.states + index * w.dof, stack_doubles(MAX_JOINTS)
    away = distance(origin, target, w.dof)
    if tree.count == tree.capacity or away == 0.0:
        return -1
    if w.constraint_count:
        return _extend_within_constraints(w, tree, index, target, CONSTRAINED * sampler.step)
    interpolate(origin, target, min(1.0, step / away), w.dof, q)
    if distance(sampler.start, q, w.dof) + distance(q, sampler.goal, w.dof) > sampler.longest:
        return -1
    load_edge(w, origin, q, 1.0)
    if blocked_lanes(w, ALL_LANES, ANY_HIT, SEARCH_EXTRA):
        return -1
    return add_node(tree, q, w.dof, index, GLANCED)


@helper
def _grow_towards_sample(w: World, sampler: Sampler, tree: Tree) -> int:
    dof, target, radius, centre = w.dof, stack_doubles(MAX_JOINTS), FAR, tree.states
    if uniform(w.random) < LOCAL_SHARE:
        radius, centre = LOCAL_RADIUS * (1.0 + uniform(w.random)), tree.states + _newer_node(w, tree) * dof
    for j in range(dof):
        reach = radius * (1.15 - 0.3 * j / dof)
        target[j] = between(w.random, max(w.lower[j], centre[j] - reach), min(w.upper[j], centre[j] + reach))
    index, new = nearest(tree, target, dof), -1
    for _ in range(1 + REPEATS):
        index = extend_tree(w, sampler, tree, index, target, sampler.step)
        if index < 0:
            break
        new, here, behind = index, tree.states + index * dof, tree.states + tree.parents[index] * dof
        for j in range(dof):
            target[j] = min(max(2.0 * here[j] - behind[j], w.lower[j]), w.upper[j])
    return new


@helper
def _grow_by_sliding(w: World, sampler: Sampler, tree: Tree, retreat: bool) -> int:
    """Straight back from the root if `retreat`. Otherwise from any node: mostly back or up, with some drift."""
    index, hand, new = 0 if retreat else _newer_node(w, tree), _any_hand(w), -1
    if tree.marks[index] == CUT:
        return -1
    place_state(w, tree.states + index * w.dof)
    direction, wildness = backwards(w, hand), 0.0
    if not retreat:
        choice, wildness = uniform(w.random), uniform(w.random)
        direction = (direction if choice < 0.5 else vec3(0.0, 0.0, 1.0 if choice < 0.65 else 0.0)) + _jitter(w, 0.35)
    wanted = twist(direction * (SLIDE_METRES / norm(direction)), _jitter(w, 0.4 * wildness))
    drift, target = stack_doubles(MAX_JOINTS), stack_doubles(MAX_JOINTS)
    for j in range(w.dof):
        drift[j] = 0.0
    frame = hand
    while frame:
        drift[w.frames[frame].variable], frame = 0.45 * between(w.random, -wildness, wildness), w.frames[frame].parent
    for count in range(RETREAT_STEPS if retreat else SLIDE_STEPS):
        if count:
            place_state(w, tree.states + index * w.dof)
        slide(w, hand, tree.states + index * w.dof, wanted, drift, target)
        index = extend_tree(w, sampler, tree, index, target, sampler.step)
        if index < 0:
            break
        new = index
    return new


@helper
def _connect(w: World, sampler: Sampler, tree: Tree, target: Pointer[float]) -> int:
    """The tree's node at the target, or -1."""
    index = nearest(tree, target, w.dof)
    while index >= 0 and distance(tree.states + index * w.dof, target, w.dof) > 1e-12:
        index = extend_tree(w, sampler, tree, index, target, CONNECTING * sampler.step)
    return index


@helper
def _plant(w: World, trees: Pointer[Tree], route: Array, goals: Array) -> bool:
    """Begin each tree with as much of its end of the route as is free. True if that is all of it."""
    dof, last = w.dof, len(route) - 1
    trees[0].count = trees[1].count = 0
    for side in range(2):
        here, stride = data(route) + side * last * dof, -dof if side else dof
        node = add_node(trees[side], here, dof, -1, CHECKED)
        while trees[0].count + trees[1].count <= min(last, trees[0].capacity // 2):
            if (node & 63 == 63 and out_of_time(w)) or not edge_free(w, here, here + stride, False):
                break
            here = here + stride
            node = add_node(trees[side], here, dof, node, CHECKED)
        if trees[0].count > last:
            return True
    for i in range(len(goals)):
        if distance(data(goals) + i * dof, data(route) + last * dof, dof) > 0.0:
            add_node(trees[1], data(goals) + i * dof, dof, -1, CHECKED)
    return False


@kernel
def search(w: World, sampler: Sampler, trees: Pointer[Tree], route: Array, goals: Array, samples: int) -> Array:
    """Draw up to `samples`. Returns the path, or no rows; then a further call goes on. Empty or full trees restart.

    `route` leads from the start to one of the goals, and may be blocked.
    """
    sampler.began, path = sampler.began or now(), route[:0]
    sampler.start, sampler.goal = data(route), data(route) + (len(route) - 1) * w.dof
    if trees[0].count == 0 or max(trees[0].count, trees[1].count) == trees[0].capacity:
        path = route if _plant(w, trees, route, goals) else path
    for sample in range(samples):
        if len(path) or (sample & 7 == 7 and out_of_time(w)):
            break
        retreat = sampler.drawn < 2
        side = 1 - sampler.drawn if retreat else int(trees[1].count <= trees[0].count)
        tree, other = trees[side], trees[1 - side]
        sampler.drawn += 1
        w.work += 1
        if retreat or uniform(w.random) < SLIDE_SHARE:
            new = _grow_by_sliding(w, sampler, tree, retreat)
        else:
            new = _grow_towards_sample(w, sampler, tree)
        met = -1 if new < 0 else _connect(w, sampler, other, tree.states + new * w.dof)
        if met >= 0 and confirm_branch(w, other, met) and confirm_branch(w, tree, new):
            path = joined_path(trees, met if side else new, new if side else met, w.dof)
    sampler.ended = now()
    return path
