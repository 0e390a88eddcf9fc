"""Builds the tree of boxes over a mesh's triangles or an octomap's cells."""

from typing import Any

import numpy as np

from ..arrays import Array
from .compile import helper, kernel
from .memory import Pointer, data
from .spatial import norm, point_at, xyz
from .tables import Mesh, Node, Slab, stack_ints
from .vectors import Vec3, cross, dot, item, vabs, vec3, vmax, vmin

BALANCE_BELOW = 40  # from this depth on halves are equal, which bounds the depth
TREE_STACK = 80
INDEX_BITS, AXIS_BITS = 25, 12  # of a sort key
_INDEX = 2**INDEX_BITS - 1
_BUILD_STACK = 4 * TREE_STACK
_ROUNDING = 2e-7  # float32's, with room to spare


@helper
def _store(values: Pointer[float], vector: Vec3) -> None:
    values[0], values[1], values[2] = xyz(vector)


@helper
def leaf_corners(mesh: Mesh, leaf: Node) -> tuple[Vec3, Vec3, Vec3]:
    face, vertices = mesh.faces + 3 * (-1 - leaf.link), mesh.vertices
    return point_at(vertices + 3 * face[0]), point_at(vertices + 3 * face[1]), point_at(vertices + 3 * face[2])


@kernel
def bounds_of(rows: Array) -> Array:
    """The lowest and highest corner around points, or around cubes (centre, half edge)."""
    low, high = vec3(np.inf, np.inf, np.inf), vec3(-np.inf, -np.inf, -np.inf)
    for i in range(len(rows)):
        centre, half = vec3(rows[i, 0], rows[i, 1], rows[i, 2]), rows[i, 3] if rows.shape[1] > 3 else 0.0
        low, high = vmin(low, centre - half), vmax(high, centre + half)
    corners = np.empty((2, 3))
    corners[0, 0], corners[0, 1], corners[0, 2] = xyz(low)
    corners[1, 0], corners[1, 1], corners[1, 2] = xyz(high)
    return corners


@kernel
def cube_boxes(cubes: Array, middle: Array) -> Array:
    boxes = np.empty((len(cubes), 6), np.float32)
    for i in range(len(cubes)):
        for k in range(3):
            boxes[i, k], boxes[i, 3 + k] = cubes[i, k] - middle[k], cubes[i, 3]
    return boxes


@kernel
def triangle_boxes(vertices: Array, faces: Array) -> Array:
    boxes = np.empty((len(faces), 6), np.float32)
    for i in range(len(faces)):
        for k in range(3):
            a, b, c = vertices[faces[i, 0], k], vertices[faces[i, 1], k], vertices[faces[i, 2], k]
            boxes[i, k], boxes[i, 3 + k] = 0.5 * (max(a, b, c) + min(a, b, c)), 0.5 * (max(a, b, c) - min(a, b, c))
    return boxes


@kernel
def is_closed(vertices: Array, faces: Array) -> bool:
    """Does every edge, named by where its ends are, belong to an even number of triangles?"""
    names, bits, parity = np.empty(len(vertices), np.int64), vertices.view(np.uint32), 0
    for i in range(len(vertices)):
        name: Any = 0
        for k in range(3):
            name = (name ^ (np.int64(bits[i, k]) if bits[i, k] != 2**31 else 0)) * 0x1E3779B97F4A7C15  # -0 is 0
            name ^= name >> 29
        names[i] = name + 0x2545F4914F6CDD1D | 1
    for i in range(len(faces)):
        for k in range(3):
            a, b = names[faces[i, k]], names[faces[i, (k + 1) % 3]]
            parity ^= a * b if a != b else 0
    return parity == 0


@helper
def _spread(value: int) -> int:
    """With two zeros between its bits."""
    value = (value | value << 16) & 0xFF0000FF
    value = (value | value << 8) & 0xF00F00F00F
    value = (value | value << 4) & 0xC30C30C30C3
    return (value | value << 2) & 0x249249249249


@kernel
def morton_keys(boxes: Array, reach: float) -> Array:
    """Each box's place on a Z curve through a cube of this half edge, followed by its index."""
    keys, last = np.empty(len(boxes), np.int64), 2.0**AXIS_BITS - 1
    for i in range(len(boxes)):
        keys[i] = i
        for k in range(3):
            keys[i] |= _spread(int(min(max((boxes[i, k] / reach + 1.0) * 0.5, 0.0), 1.0) * last)) << INDEX_BITS + k
    return keys


@helper
def _split_on_curve(keys: Array, first: int, end: int) -> int:
    """Where the highest bit in which the keys differ turns to one."""
    differing, low, high = keys[first] ^ keys[end - 1], first, end - 1
    while high - low > 1:
        middle = (low + high) >> 1
        bits = keys[first] ^ keys[middle]
        low, high = (low, middle) if bits > bits ^ differing else (middle, high)
    return high


@helper
def _split_in_space(boxes: Pointer[float], keys: Array, first: int, end: int) -> int:
    """Partition the keys at the middle of their centres' longest extent; return where the second half begins."""
    low = high = point_at(boxes + 6 * (keys[first] & _INDEX))
    for i in range(first, end):
        centre = point_at(boxes + 6 * (keys[i] & _INDEX))
        low, high = vmin(low, centre), vmax(high, centre)
    size = high - low
    axis = 0 if item(size, 0) >= max(item(size, 1), item(size, 2)) else 1 if item(size, 1) >= item(size, 2) else 2
    middle, left = 0.5 * item(low + high, axis), first
    for i in range(first, end):
        key = keys[i]
        keys[i], keys[left] = keys[left], key
        left += boxes[6 * (key & _INDEX) + axis] < middle
    return left if first < left < end else (first + end) // 2


@kernel
def build_tree(boxes: Array, keys: Array, nodes: Pointer[Node]) -> None:
    """Fill 2n - 1 nodes from n float32 boxes (centre, half extents) and their sorted keys, which are reordered.

    Where the keys cannot tell boxes apart, a slower and better way divides them.
    """
    stack, rows = stack_ints(_BUILD_STACK), data(boxes)
    stack[0], stack[1], stack[2], stack[3] = 0, 0, len(boxes), 0
    top = 4
    while top:
        top -= 4
        index, first, end, depth = stack[top], stack[top + 1], stack[top + 2], stack[top + 3]
        while end - first > 1:
            if depth >= BALANCE_BELOW or end - first == 2:
                middle = (first + end) // 2
            elif keys[first] ^ keys[end - 1] > _INDEX:
                middle = _split_on_curve(keys, first, end)
            else:
                middle = _split_in_space(rows, keys, first, end)
            nodes[index].link = index + 2 * (middle - first)
            stack[top], stack[top + 1], stack[top + 2], stack[top + 3] = nodes[index].link, middle, end, depth + 1
            top, index, end, depth = top + 4, index + 1, middle, depth + 1
        nodes[index].link = -1 - (keys[first] & _INDEX)
    for index in range(2 * len(boxes) - 2, -1, -1):
        node = nodes[index]
        if node.link < 0:
            for k in range(3):
                node.centre[k], node.half[k] = boxes[-1 - node.link, k], boxes[-1 - node.link, 3 + k]
            continue
        a, b = nodes[index + 1], nodes[node.link]
        low = vmin(point_at(a.centre) - point_at(a.half), point_at(b.centre) - point_at(b.half))
        high = vmax(point_at(a.centre) + point_at(a.half), point_at(b.centre) + point_at(b.half))
        _store(node.centre, (low + high) * 0.5)
        _store(node.half, vmax(high - point_at(node.centre), point_at(node.centre) - low) * (1 + 1e-7))


@helper
def _heights(mesh: Mesh, index: int, normal: Vec3, origin: Vec3) -> tuple[float, float]:
    """Bounds on how far along `normal` a node's triangles lie from `origin`. An inner node needs its slab."""
    node, slab = mesh.nodes[index], mesh.slabs[index]
    if node.link < 0:
        a, b, c = leaf_corners(mesh, node)
        u, v, w = dot(a - origin, normal), dot(b - origin, normal), dot(c - origin, normal)
        return min(u, v, w), max(u, v, w)
    cosine, half = dot(normal, point_at(slab.normal)), point_at(node.half)
    askew, boxed = dot(vabs(normal - point_at(slab.normal) * cosine), half), dot(vabs(normal), half)
    height, first, second = dot(point_at(node.centre) - origin, normal), cosine * slab.low, cosine * slab.high
    return height + max(min(first, second) - askew, -boxed), height + min(max(first, second) + askew, boxed)


@helper
def _weighted_normal(mesh: Mesh, index: int) -> Vec3:
    half = point_at(mesh.nodes[index].half)
    return point_at(mesh.slabs[index].normal) * dot(half, half)


@helper
def _set_normal(slab: Slab, direction: Vec3) -> Vec3:
    length = norm(direction)
    _store(slab.normal, direction / length if length > 1e-100 else vec3(0.0, 0.0, 1.0))
    return point_at(slab.normal)


@kernel
def fit_slabs(mesh: Mesh, count: int) -> None:
    """Bound each of the nodes by two planes as well."""
    for index in range(count - 1, -1, -1):
        node, slab = mesh.nodes[index], mesh.slabs[index]
        centre = point_at(node.centre)
        if node.link < 0:
            a, b, c = leaf_corners(mesh, node)
            low, high = _heights(mesh, index, _set_normal(slab, cross(b - a, c - a)), centre)
        else:
            first, second = _weighted_normal(mesh, index + 1), _weighted_normal(mesh, node.link)
            normal = _set_normal(slab, first + second if dot(first, second) >= 0.0 else first - second)
            low, high = _heights(mesh, index + 1, normal, centre)
            other_low, other_high = _heights(mesh, node.link, normal, centre)
            low, high = min(low, other_low), max(high, other_high)
        slack = _ROUNDING * dot(point_at(node.half), vec3(1.0, 1.0, 1.0))
        slab.low, slab.high = low - slack, high + slack
