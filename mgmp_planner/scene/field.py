"""The signed distance field of a scene's objects.

It is exact: closed forms for primitives, and a tree for each mesh or octomap. Objects stay separate, because allowed
contacts are per object, and so that moving one leaves the others alone.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..bounds import MAX_OBJECTS, require_at_most
from ..errors import InputError
from ..geometry.pieces import joined
from ..kernels.point_distance import field_at
from ..kernels.tables import Piece
from .objects import SceneObject


class FieldSample(NamedTuple):
    distance: Array  # (...), negative inside solids and closed meshes; infinite in an empty world
    gradient: Array  # (..., 3)
    nearest: Array  # (...), an index into DistanceField.names, or -1


class DistanceField:
    def __init__(self, objects: Mapping[str, SceneObject]) -> None:
        self.names = list(objects)
        self._parts = [body.pieces for body in objects.values()]
        self.pieces = Piece.table(joined(part.rows for part in self._parts), self._parts)
        require_at_most(len(self.pieces), MAX_OBJECTS, "shapes")

    @cached_property
    def owners(self) -> Array:
        """For each piece, its object's index in `names`."""
        return np.repeat(np.arange(len(self.names)), np.array([len(part) for part in self._parts], int))

    def __call__(self, points: Any) -> FieldSample:
        """At points shaped (..., 3) in the planning frame."""
        array = np.require(points, float, ["C", "W"])
        if array.shape[-1:] != (3,) or not np.isfinite(array).all():
            raise InputError("points must be finite and shaped (..., 3)")
        distance, gradient, piece = field_at(self.pieces, len(self.pieces), array.reshape(-1, 3))
        nearest = np.append(self.owners, -1)[piece].reshape(array.shape[:-1])
        return FieldSample(distance.reshape(array.shape[:-1]), gradient.reshape(array.shape), nearest)
