"""The shapes of MoveIt's scenes and of URDFs. Primitives are centred on their origin, with their axis along z."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..arrays import Array
from ..bounds import MAX_CELLS, MAX_LENGTH, MAX_TRIANGLES, require_at_most, require_coordinate, require_length
from ..errors import InputError
from ..recent import cached
from ..storage import digest
from .poses import IDENTITY, checked


class _Primitive:
    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0.0 <= value <= MAX_LENGTH:
                require_length(value, f"{type(self).__name__} {name}")


@dataclass(frozen=True)
class Box(_Primitive):
    x: float
    y: float
    z: float


@dataclass(frozen=True)
class Sphere(_Primitive):
    radius: float


@dataclass(frozen=True)
class Cylinder(_Primitive):
    height: float
    radius: float


@dataclass(frozen=True)
class Cone(_Primitive):
    """The tip is at +z."""

    height: float
    radius: float


@dataclass(frozen=True)
class Plane:
    """The sheet ax + by + cz + d = 0. It has no inside."""

    a: float
    b: float
    c: float
    d: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            require_coordinate(value, f"Plane {name}")
        if math.hypot(self.a, self.b, self.c) < 1e-12:
            raise InputError("a Plane needs a normal (a, b, c) that is not zero")


def _rows(values: Any, width: int, what: str) -> Array:
    """Read-only, and copied unless it already is: a shape is remembered by its content."""
    try:
        frozen = isinstance(values, np.ndarray) and values.flags.owndata and not values.flags.writeable
        array = (np.asarray if frozen else np.array)(values, float, order="C")
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != 2 or array.shape[1] != width or not len(array):
        raise InputError(f"{what} must be one or more rows of {width} numbers")
    if not -MAX_LENGTH <= array.min() <= array.max() <= MAX_LENGTH:
        raise InputError(f"{what} must be finite and within ±{MAX_LENGTH:g}")
    array.flags.writeable = False
    return array


class Mesh:
    """Triangles, which need not be closed or wound consistently."""

    def __init__(self, vertices: Any, faces: Any) -> None:
        require_at_most(len(faces), MAX_TRIANGLES, "triangles")
        self.vertices = _rows(vertices, 3, "a mesh's vertices")
        try:
            indices = np.asarray(faces)
        except ValueError:  # rows of different lengths
            indices = np.empty(0)
        if indices.ndim != 2 or indices.shape[1] != 3 or not len(indices) or indices.dtype.kind not in "iu":
            raise InputError("a mesh's triangles must be one or more rows of 3 whole numbers")
        for index in (indices.min(), indices.max()):
            if not 0 <= index < len(self.vertices):
                raise InputError(f"a triangle uses vertex index {index}, but there are {len(self.vertices)} vertices")
        self.faces: Array = np.array(indices, np.int32, order="C")
        self.faces.flags.writeable = False

    @cached
    def key(self) -> str:
        return digest(self.vertices, self.faces)

    def __repr__(self) -> str:
        return f"Mesh({len(self.faces)} triangles, {self.key})"


class Cells:
    """Occupied cubes along the axes, such as an octomap's. Each row is a centre and half an edge."""

    def __init__(self, cubes: Any) -> None:
        require_at_most(len(cubes), MAX_CELLS, "occupied cells")
        self.cubes = _rows(cubes, 4, "cells")
        require_length(self.cubes[:, 3].min(), "a cell's size")

    @cached
    def key(self) -> str:
        return digest(self.cubes)

    def __repr__(self) -> str:
        return f"Cells({len(self.cubes)} cubes, {self.key})"


Shape: TypeAlias = Box | Sphere | Cylinder | Cone | Plane | Mesh | Cells


class Placed(NamedTuple):
    shape: Shape
    pose: Array = IDENTITY


def placed(shapes: Shape | Placed | Iterable[Shape | Placed]) -> tuple[Placed, ...]:
    """One or more shapes, with or without poses, as a checked tuple."""
    if isinstance(shapes, Shape):
        return (Placed(shapes),)
    result = []
    for entry in [shapes] if isinstance(shapes, Placed) or not isinstance(shapes, Iterable) else shapes:
        shape, at = entry if isinstance(entry, tuple | list) and len(entry) == 2 else (entry, IDENTITY)
        if not isinstance(shape, Shape):
            raise InputError(f"a {type(shape).__name__} is no Box, Sphere, Cylinder, Cone, Plane, Mesh or Cells")
        result.append(Placed(shape, checked(at, "a shape's pose")))
    return tuple(result)
