"""Shapes as the kernels read them: rows of kernels.tables.Piece."""

import math
import struct
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..arrays import Array
from ..kernels import tables
from ..kernels.memory import Table
from .poses import z_onto
from .shapes import Box, Cells, Cone, Cylinder, Mesh, Placed, Plane, Shape, Sphere
from .trees import Tree, tree_of

PLANE_REACH = 1e4  # a plane is a box of no thickness
_ROW = struct.Struct(f"q3d8x128sQ{tables.Piece.dtype.itemsize - 176}x")  # kind, half, pose, mesh; the rest is zero


def _sheet(plane: Plane, at: Array) -> Array:
    """The pose of a plane's box, centred where the plane passes closest to the origin."""
    length = math.hypot(plane.a, plane.b, plane.c)
    normal = at[:3, :3] @ (plane.a, plane.b, plane.c) / length
    return z_onto(normal.tolist(), (normal * (normal @ at[:3, 3] - plane.d / length)).tolist())


def piece_row(shape: Shape | Tree, at: Array, trees: list[Tree]) -> bytes:
    """A tree that the row points into is added to `trees`, which must outlive it."""
    if isinstance(shape, Box):
        return _ROW.pack(tables.BOX, shape.x / 2, shape.y / 2, shape.z / 2, at.tobytes("F"), 0)
    if isinstance(shape, (Cylinder, Cone)):
        kind = tables.CONE if isinstance(shape, Cone) else tables.CYLINDER
        return _ROW.pack(kind, shape.radius, shape.radius, shape.height / 2, at.tobytes("F"), 0)
    if isinstance(shape, Sphere):
        return _ROW.pack(tables.SPHERE, shape.radius, shape.radius, shape.radius, at.tobytes("F"), 0)
    if isinstance(shape, Plane):
        return _ROW.pack(tables.BOX, PLANE_REACH, PLANE_REACH, 0, _sheet(shape, at).tobytes("F"), 0)
    trees.append(tree := tree_of(shape) if isinstance(shape, Mesh | Cells) else shape)
    return _ROW.pack(tree.kind, *tree.half, (at @ tree.shift).tobytes("F"), tree.table.address)


def table_of(rows: bytearray, trees: Any) -> Table[tables.Piece]:
    return Table(tables.Piece, np.frombuffer(rows, tables.Piece.dtype), trees)


def piece_table(shapes: Iterable[Placed | tuple[Tree, Array]]) -> Table[tables.Piece]:
    trees: list[Tree] = []
    return table_of(bytearray().join([piece_row(shape, np.asarray(at, float), trees) for shape, at in shapes]), trees)


def joined(parts: Iterable[Array]) -> Array:
    """Rows of pieces as one new array: several times faster than NumPy's concatenation of records."""
    return np.frombuffer(bytearray().join(part.tobytes() for part in parts), tables.Piece.dtype)


def moved(rows: Array, by: Array) -> Array:
    result = joined([rows])
    result["pose"] = rows["pose"] @ by.T
    return result
