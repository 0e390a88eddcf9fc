"""Shapes as the kernels read them. A mesh's tree is built in its own frame and remembered by content."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..kernels import tables
from ..kernels.bvh import build_tree, triangle_boxes
from ..kernels.memory import Table
from ..kernels.vectors import LANES
from ..recent import Recent
from .poses import pose, z_onto
from .shapes import Box, Cells, Cone, Cylinder, Mesh, Placed, Plane, Shape, Sphere

PLANE_REACH = 1e4  # a plane is a box of no thickness
FINEST_CELL, MOST_GRID_CELLS = 0.025, 2**21


class Tree(NamedTuple):
    """A mesh or a set of cells, shifted so that its bounding box is centred."""

    kind: int
    half: Array
    shift: Array
    table: Table[tables.Mesh]
    size: int  # bytes


_trees: Recent[Tree] = Recent(128 * 2**20, lambda tree: tree.size)


def _is_closed(vertices: Array, faces: Array) -> bool:
    """Does every edge, named by where its ends are, belong to an even number of triangles?"""
    bits = (vertices + np.float32(0)).view(np.uint32).astype(np.uint64)
    names = np.zeros(len(bits), np.uint64)
    for column in bits.T:
        names = (names ^ column) * np.uint64(0x9E3779B97F4A7C15)
        names ^= names >> np.uint64(29)
    corners = names[faces] | np.uint64(1)
    following = np.roll(corners, 1, axis=1)
    return not np.bitwise_xor.reduce((corners * following)[corners != following], initial=np.uint64(0))


def build(shape: Mesh | Cells, hull: Array | None = None, convex: bool = False) -> Tree:
    """`hull` holds the vertices of the shape's convex hull; `convex` says that the hull may stand for the shape."""
    fields: dict[str, Any] = {}
    if isinstance(shape, Mesh):
        columns = shape.vertices.T
        low, high = np.array([c.min() for c in columns]), np.array([c.max() for c in columns])
        vertices = np.ascontiguousarray(shape.vertices - (low + high) / 2, np.float32)
        boxes = triangle_boxes(vertices, shape.faces)
        fields = {"vertices": vertices, "faces": shape.faces, "closed": _is_closed(vertices, shape.faces)}
    else:
        columns, halves = shape.cubes.T[:3], shape.cubes[:, 3]
        low, high = np.array([(c - halves).min() for c in columns]), np.array([(c + halves).max() for c in columns])
        boxes = np.empty((len(halves), 6), np.float32)
        boxes[:, :3], boxes[:, 3:] = shape.cubes[:, :3] - (low + high) / 2, halves[:, None]
    if hull is not None:
        blocks = np.resize(hull - (low + high) / 2, (math.ceil(len(hull) / LANES), LANES, 3))
        fields |= {"hull": np.ascontiguousarray(blocks.transpose(0, 2, 1), np.float32), "hull_blocks": len(blocks)}
    nodes = tables.Node.table(2 * len(boxes) - 1)
    build_tree(boxes, nodes)
    extent = high - low + 0.2
    cell = max(FINEST_CELL, (extent.prod() / MOST_GRID_CELLS) ** (1 / 3), extent.max() / 512)
    grid = np.zeros(np.ceil(extent / cell).astype(int) + 1, np.float32)
    table = tables.Mesh.one(nodes=nodes, grid=grid, grid_shape=grid.shape, cell=cell, convex=convex, **fields)
    kind = tables.TRIANGLES if isinstance(shape, Mesh) else tables.CELLS
    return Tree(kind, (high - low) / 2 * (1 + 1e-6), pose((low + high) / 2), table, 2 * nodes.rows.nbytes + grid.nbytes)


def _row(shape: Shape | Tree, at: Array, trees: list[Tree]) -> tuple[Any, ...]:
    if isinstance(shape, Box):
        return tables.BOX, (shape.x / 2, shape.y / 2, shape.z / 2, 0), at.T, 0, 0
    if isinstance(shape, Sphere):
        return tables.SPHERE, (shape.radius, shape.radius, shape.radius, 0), at.T, 0, 0
    if isinstance(shape, Cylinder | Cone):
        kind = tables.CONE if isinstance(shape, Cone) else tables.CYLINDER
        return kind, (shape.radius, shape.radius, shape.height / 2, 0), at.T, 0, 0
    if isinstance(shape, Plane):
        *normal, offset = np.array([shape.a, shape.b, shape.c, shape.d]) / math.hypot(shape.a, shape.b, shape.c)
        sheet = at @ z_onto(normal, [-offset * component for component in normal])
        return tables.BOX, (PLANE_REACH, PLANE_REACH, 0, 0), sheet.T, 0, 0
    tree = shape if isinstance(shape, Tree) else _trees.get(shape.key, lambda: build(shape))
    trees.append(tree)
    return tree.kind, (*tree.half, 0), (at @ tree.shift).T, tree.table.address, 0


def piece_table(shapes: Iterable[Placed | tuple[Tree, Array]]) -> Table[tables.Piece]:
    trees: list[Tree] = []
    return tables.Piece.table([_row(shape, at, trees) for shape, at in shapes], trees)


def joined(parts: Iterable[Array]) -> Array:
    """Rows of pieces as one new array: several times faster than NumPy's concatenation of records."""
    return np.frombuffer(bytearray().join(part.tobytes() for part in parts), tables.Piece.dtype)


def moved(rows: Array, by: Array) -> Array:
    result = joined([rows])
    result["pose"] = rows["pose"] @ by.T
    return result
