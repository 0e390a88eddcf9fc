"""Builds the tree of boxes over a mesh's triangles or an octomap's cells."""

import numpy as np

from ..arrays import Array
from .compile import helper, kernel
from .memory import Pointer
from .tables import Node, stack_ints
from .vectors import item, vec3, vmax, vmin

BALANCE_BELOW = 40  # from this depth on halves are equal, which bounds the depth
TREE_STACK = 80
_BUILD_STACK = 4 * TREE_STACK


@helper
def _split(boxes: Array, order: Array, first: int, end: int) -> int:
    """Partition the boxes at the middle of their centres' longest extent; return where the second half begins."""
    low = high = vec3(boxes[first, 0], boxes[first, 1], boxes[first, 2])
    for i in range(first, end):
        centre = vec3(boxes[i, 0], boxes[i, 1], boxes[i, 2])
        low, high = vmin(low, centre), vmax(high, centre)
    size = high - low
    axis = 0 if item(size, 0) >= max(item(size, 1), item(size, 2)) else 1 if item(size, 1) >= item(size, 2) else 2
    middle = 0.5 * item(low + high, axis)
    left, right = first, end - 1
    while left <= right:
        if boxes[left, axis] < middle:
            left += 1
        elif boxes[right, axis] >= middle:
            right -= 1
        else:
            order[left], order[right] = order[right], order[left]
            for k in range(6):
                boxes[left, k], boxes[right, k] = boxes[right, k], boxes[left, k]
    return left if first < left < end else (first + end) // 2


@kernel
def build_tree(boxes: Array, nodes: Pointer[Node]) -> None:
    """Fill 2n - 1 nodes from n float32 boxes (centre, half extents), which are reordered."""
    order = np.arange(len(boxes))
    stack = stack_ints(_BUILD_STACK)
    stack[0], stack[1], stack[2], stack[3] = 0, 0, len(boxes), 0
    top = 4
    while top:
        top -= 4
        index, first, end, depth = stack[top], stack[top + 1], stack[top + 2], stack[top + 3]
        while end - first > 1:
            middle = _split(boxes, order, first, end) if depth < BALANCE_BELOW else (first + end) // 2
            nodes[index].link = index + 2 * (middle - first)
            stack[top], stack[top + 1], stack[top + 2], stack[top + 3] = nodes[index].link, middle, end, depth + 1
            top, index, end, depth = top + 4, index + 1, middle, depth + 1
        nodes[index].link = -1 - order[first]
        for k in range(3):
            nodes[index].centre[k], nodes[index].half[k] = boxes[first, k], boxes[first, 3 + k]
    for index in range(2 * len(boxes) - 2, -1, -1):
        node = nodes[index]
        if node.link >= 0:
            a, b = nodes[index + 1], nodes[node.link]
            for k in range(3):
                low = min(np.float64(a.centre[k]) - a.half[k], np.float64(b.centre[k]) - b.half[k])
                high = max(np.float64(a.centre[k]) + a.half[k], np.float64(b.centre[k]) + b.half[k])
                node.centre[k] = 0.5 * (low + high)
                node.half[k] = max(high - node.centre[k], node.centre[k] - low) * (1 + 1e-7)


@kernel
def triangle_boxes(vertices: Array, faces: Array) -> Array:
    boxes = np.empty((len(faces), 6), np.float32)
    for i in range(len(faces)):
        for k in range(3):
            a, b, c = vertices[faces[i, 0], k], vertices[faces[i, 1], k], vertices[faces[i, 2], k]
            boxes[i, k], boxes[i, 3 + k] = 0.5 * (max(a, b, c) + min(a, b, c)), 0.5 * (max(a, b, c) - min(a, b, c))
    return boxes
