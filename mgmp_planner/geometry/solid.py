"""The geometry of a link or a held object: its exact pieces, and spheres fitted around them."""

from collections.abc import Callable, Hashable
from typing import TypeVar

import numpy as np

from ..arrays import Array
from ..deadline import LARGE, unless_late
from ..errors import InputError
from ..kernels.memory import Table
from ..kernels.tables import Piece
from ..recent import Recent, cached
from ..storage import Arrays, cached_arrays, digest
from .convex_parts import convex_parts
from .padding import padded
from .pieces import piece_table
from .shapes import Cells, Mesh, Placed, Plane, Sphere
from .spheres import fit_spheres
from .trees import Tree, build

T = TypeVar("T")
FIT_VERSION = 1  # raise it when fitting or splitting changes, so that stored results are made again


class Solid:
    """With `stored`, results go to the disk cache: right for a robot's links, not for a stream of held objects."""

    def __init__(self, shapes: tuple[Placed, ...], key: str, stored: bool) -> None:
        if any(isinstance(shape, Plane | Cells) for shape, _ in shapes):
            raise InputError("a plane or an octomap cannot be part of the robot or attached to it")
        self.shapes, self.key, self.stored = shapes, key, stored
        self.only_spheres = all(isinstance(shape, Sphere) for shape, _ in shapes)

    def _arrays(self, kind: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
        return cached_arrays(kind, digest(FIT_VERSION, key), compute) if self.stored else compute()

    def _trees(self, mesh: Mesh) -> list[Tree]:
        parts = self._arrays("parts", mesh.key, lambda: convex_parts(mesh))
        return [
            build(Mesh(parts[f"vertices{i}"], parts[f"faces{i}"]), parts.get(f"hull{i}"), bool(convex))
            for i, convex in enumerate(parts["convex"])
        ]

    @cached
    def pieces(self) -> Table[Piece]:
        primitives = [entry for entry in self.shapes if not isinstance(entry.shape, Mesh)]
        trees = [(tree, at) for shape, at in self.shapes if isinstance(shape, Mesh) for tree in self._trees(shape)]
        return piece_table([*primitives, *trees])

    @cached
    def spheres(self) -> Array:
        """Rows of x, y, z, an outer radius and an inner one (see kernels.tables.Sphere)."""
        if self.only_spheres:
            rows = self.pieces.rows
            return np.column_stack([rows["pose"][:, 3, :3], rows["half"][:, :2]])
        return self._arrays("spheres", self.key, lambda: {"spheres": fit_spheres(self.pieces)})["spheres"]

    def _unless_late(self, work: Callable[[], T], key: Hashable) -> T:
        """Any mesh takes tens of milliseconds, which a request may not have."""
        slow = len(self.shapes) > 1 or isinstance(self.shapes[0].shape, Mesh)
        return unless_late("fitting spheres to a link or a held object", LARGE * slow, work, key)

    def fitted(self) -> "Solid":
        """Itself, with its pieces and spheres made."""
        if "spheres" not in vars(self):
            self._unless_late(lambda: (self.pieces, self.spheres), self)
        return self

    def padded(self, scale: float, padding: float) -> "Solid":
        def grow() -> Solid:
            grown = tuple(Placed(part, at) for shape, at in self.shapes for part in padded(shape, scale, padding))
            return _solids.put(key, solid(grown, self.stored))

        key = self.key, scale, padding
        return _solids.find(key) or self._unless_late(grow, key)


def _size(kept: Solid) -> int:
    return 2**18 + sum(200 * len(shape.faces) for shape, _ in kept.shapes if isinstance(shape, Mesh))


_solids: Recent[Solid] = Recent(64 * 2**20, _size)


def solid(shapes: tuple[Placed, ...], stored: bool = False) -> Solid:
    """Equal shapes share one Solid, so they are fitted once."""
    key = digest(*(part for shape, at in shapes for part in (shape, at)))
    return _solids.get(key, lambda: Solid(shapes, key, stored))
