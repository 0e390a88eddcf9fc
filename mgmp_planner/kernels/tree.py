"""A search tree whose edges are checked in full only once they are part of a path."""

import numpy as np

from ..arrays import Array
from .compile import helper, linked
from .edges import copy_state, edge_free
from .memory import Pointer, Struct, data
from .tables import MAX_JOINTS, World, as_singles, stack_doubles
from .vectors import LANES, Lanes, first_bit, item, least, splat, vmin, where_less

FAR = 1e18
GLANCED, CHECKED, CUT = range(3)  # what is known of the edge from a node's parent


class Tree(Struct):
    states: Pointer[float]
    blocks: Pointer[Lanes]  # the same states, LANES at a time, for the nearest-neighbour scan
    parents: Pointer[int]
    marks: Pointer[int]
    count: int
    capacity: int


@helper
def add_node(tree: Tree, q: Pointer[float], dof: int, parent: int, mark: int) -> int:
    index = tree.count
    block = tree.blocks + (index >> 4) * dof
    for j in range(dof):
        if index & (LANES - 1) == 0:
            block[j] = splat(FAR)
        tree.states[index * dof + j] = as_singles(block + j)[index & (LANES - 1)] = q[j]
    tree.parents[index], tree.marks[index], tree.count = parent, mark, index + 1
    return index


@helper
def nearest(tree: Tree, q: Pointer[float], dof: int) -> int:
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


@linked
def confirm_branch(w: World, tree: Tree, index: int) -> bool:
    """Fully check the edges from a node to its root. One that fails is cut off, with all that grew from it."""
    dof = w.dof
    while tree.parents[index] >= 0:
        parent = tree.states + tree.parents[index] * dof
        if tree.marks[index] == GLANCED and not edge_free(w, parent, tree.states + index * dof, True):
            for node in range(index, tree.count):
                if node == index or (tree.parents[node] >= 0 and tree.marks[tree.parents[node]] == CUT):
                    tree.marks[node] = CUT
                    as_singles(tree.blocks + (node >> 4) * dof)[node & (LANES - 1)] = FAR
            return False
        tree.marks[index], index = CHECKED, tree.parents[index]
    return True


@helper
def _depth(tree: Tree, index: int) -> int:
    depth = 0
    while index >= 0:
        index, depth = tree.parents[index], depth + 1
    return depth


@helper
def joined_path(trees: Pointer[Tree], from_start: int, from_goal: int, dof: int) -> Array:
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
