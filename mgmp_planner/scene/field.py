"""The signed distance field of a scene's objects.

It is exact: closed forms for primitives, and a tree for each mesh or octomap. Objects stay separate, because allowed
contacts are per object, and so that moving one leaves the others alone.
"""

from collections.abc import Collection, Mapping
from copy import copy
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..bounds import MAX_OBJECTS, require_at_most
from ..deadline import in_time
from ..errors import InputError
from ..geometry.pieces import table_of
from ..geometry.trees import Tree
from ..kernels.point_distance import field_at
from ..kernels.tables import Piece
from ..recent import cached
from .objects import BUILDING, SceneObject

MOST_PATCHES = 256  # changed objects; with more, the rows are joined afresh
_ROW_SIZE = Piece.dtype.itemsize
_latest: list[object] = [None]  # the last field's trees, so that a scene of any size can be sent again at no cost


class FieldSample(NamedTuple):
    distance: Array  # (...), negative inside solids and closed meshes; infinite in an empty world
    gradient: Array  # (..., 3)
    nearest: Array  # (...), an index into DistanceField.names, or -1


class DistanceField:
    def __init__(self, objects: Mapping[str, SceneObject]) -> None:
        self.names, parts = list(objects), []
        self._trees: dict[str, list[Tree]] = {}
        for name, body in in_time(objects.items(), BUILDING):
            rows, trees = body.part()
            parts.append(rows)
            if trees:
                self._trees[name] = trees
        self._starts = [0, *accumulate(map(len, parts))]  # in bytes
        require_at_most(self._starts[-1] // _ROW_SIZE, MAX_OBJECTS, "shapes")
        self._index = dict(zip(self.names, range(len(parts)), strict=True))
        self._rows = bytearray().join(parts)
        self.pieces = table_of(self._rows, self._trees)
        if self._trees:
            _latest[0] = self._trees

    def updated(self, objects: Mapping[str, SceneObject], changed: Collection[str]) -> "DistanceField":
        """The field of the same objects in the same order, of which only the `changed` are looked at."""
        field = copy(self)
        field._rows, field._trees = bytearray(self._rows), dict(self._trees)
        for name in changed:
            (rows, field._trees[name]), index = objects[name].part(), self._index[name]
            if len(rows) != self._starts[index + 1] - self._starts[index]:
                return DistanceField(objects)
            field._rows[self._starts[index] : self._starts[index + 1]] = rows
            if not field._trees[name]:
                del field._trees[name]
        field.pieces = table_of(field._rows, field._trees)
        return field

    @cached
    def owners(self) -> Array:
        """For each piece, its object's index in `names`."""
        return np.repeat(np.arange(len(self.names)), np.diff(self._starts) // _ROW_SIZE)

    def __call__(self, points: Any) -> FieldSample:
        """At points shaped (..., 3) in the planning frame."""
        array = np.require(points, float, ["C", "W"])
        if array.shape[-1:] != (3,) or not np.isfinite(array).all():
            raise InputError("points must be finite and shaped (..., 3)")
        distance, gradient, piece = field_at(self.pieces, len(self.pieces), array.reshape(-1, 3))
        nearest = np.append(self.owners, -1)[piece].reshape(array.shape[:-1])
        return FieldSample(distance.reshape(array.shape[:-1]), gradient.reshape(array.shape), nearest)


class Objects(dict[str, SceneObject]):
    """A scene's world, which is never changed once a scene holds it. Scenes that share it share its field."""

    _basis: tuple[DistanceField, frozenset[str]] | None = None  # an earlier field, and what has changed since

    @cached
    def field(self) -> DistanceField:
        basis = self._basis
        field = basis[0].updated(self, basis[1]) if basis else DistanceField(self)
        self._basis = None
        return field

    def follow(self, earlier: "Objects", changed: Collection[str]) -> "Objects":
        """Note that this is a copy of `earlier` with some objects replaced, and none added or removed."""
        basis = (earlier.field, frozenset[str]()) if "field" in vars(earlier) else earlier._basis
        if basis and len(basis[1]) + len(changed) <= MOST_PATCHES:
            self._basis = basis[0], basis[1].union(changed)
        return self

    def with_entry(self, name: str, body: SceneObject) -> "Objects":
        objects = Objects(self)
        objects[name] = body
        return objects.follow(self, [name]) if name in self else objects

    def without(self, name: str) -> "Objects":
        if name not in self:
            return self
        objects = Objects(self)
        del objects[name]
        return objects
