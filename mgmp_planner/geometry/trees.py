"""The tree of boxes over a mesh or an octomap. It is built in the shape's own frame and remembered by content."""

import math
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from ..arrays import Array
from ..deadline import unless_late
from ..kernels import tables
from ..kernels.bvh import build_tree, triangle_boxes
from ..kernels.memory import Table
from ..kernels.vectors import LANES
from ..recent import Recent
from .poses import pose
from .shapes import Cells, Mesh

FINEST_CELL, MOST_GRID_CELLS = 0.025, 2**21


@dataclass(frozen=True, eq=False)
class Tree:
    """A mesh or a set of cells, shifted so that its bounding box is centred."""

    kind: int
    half: Array
    shift: Array
    table: Table[tables.Mesh]
    size: int  # bytes


_by_shape: WeakKeyDictionary[Mesh | Cells, Tree] = WeakKeyDictionary()
_by_content: WeakValueDictionary[str, Tree] = WeakValueDictionary()
_recent: Recent[Tree] = Recent(128 * 2**20, lambda tree: 2**17 + tree.size)  # keeps them alive between scenes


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


def tree_of(shape: Mesh | Cells) -> Tree:
    def find() -> Tree:
        tree = _by_shape[shape] = _by_content[shape.key] = _by_content.get(shape.key) or build(shape)
        return _recent.put(shape.key, tree)

    size = len(shape.faces if isinstance(shape, Mesh) else shape.cubes)
    return _by_shape.get(shape) or unless_late(
        f"indexing {size:,} {'triangles' if isinstance(shape, Mesh) else 'cells'}",
        size,
        find,
        vars(shape).get("key", shape),
    )
