"""The tree of boxes over a mesh or an octomap. It is built in the shape's own frame and remembered by content."""

import math
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from ..arrays import Array
from ..deadline import unless_late
from ..kernels import bvh, tables
from ..kernels.memory import Table
from ..kernels.vectors import LANES
from ..recent import Recent
from .poses import pose
from .shapes import Cells, Mesh

FINEST_CELL, MOST_GRID_CELLS = 0.025, 2**21
FEW = 4096  # triangles or cells, for which the better tree, split without the Z curve, is worth its time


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


def build(shape: Mesh | Cells, hull: Array | None = None, convex: bool = False) -> Tree:
    """`hull` holds the vertices of the shape's convex hull; `convex` says that the hull may stand for the shape."""
    fields: dict[str, Any] = {}
    low, high = bvh.bounds_of(shape.vertices if isinstance(shape, Mesh) else shape.cubes)
    if isinstance(shape, Mesh):
        vertices = np.subtract(shape.vertices, (low + high) / 2, out=np.empty(shape.vertices.shape, np.float32))
        boxes, closed = bvh.triangle_boxes(vertices, shape.faces), bvh.is_closed(vertices, shape.faces)
        slabs = np.empty(2 * len(boxes) - 1, tables.Slab.dtype)
        fields = {"vertices": vertices, "faces": shape.faces, "closed": closed, "slabs": slabs}
    else:
        boxes = bvh.cube_boxes(shape.cubes, (low + high) / 2)
    if hull is not None:
        blocks = np.resize(hull - (low + high) / 2, (math.ceil(len(hull) / LANES), LANES, 3))
        fields |= {"hull": np.ascontiguousarray(blocks.transpose(0, 2, 1), np.float32), "hull_blocks": len(blocks)}
    nodes = tables.Node.table(2 * len(boxes) - 1)
    keys = bvh.morton_keys(boxes, (high - low).max() / 2 + 1e-9 if len(boxes) > FEW else math.inf)
    keys.sort()
    bvh.build_tree(boxes, keys, nodes)
    del boxes, keys
    extent = high - low + 0.2
    cell = max(FINEST_CELL, (extent.prod() / MOST_GRID_CELLS) ** (1 / 3), extent.max() / 512)
    grid_shape = np.ceil(extent / cell).astype(int) + 1
    fields |= {"grid": np.zeros(grid_shape, np.float32), "grid_leaves": np.zeros(grid_shape, np.int32)}
    table = tables.Mesh.one(nodes=nodes, grid_shape=tuple(grid_shape), cell=cell, convex=convex, **fields)
    if isinstance(shape, Mesh):
        bvh.fit_slabs(table, len(nodes))
    size = nodes.rows.nbytes + sum(getattr(value, "nbytes", 0) for value in fields.values())
    kind = tables.TRIANGLES if isinstance(shape, Mesh) else tables.CELLS
    return Tree(kind, (high - low) / 2 * (1 + 1e-6), pose((low + high) / 2), table, size)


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
