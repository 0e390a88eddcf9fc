"""Poses and shapes from geometry_msgs and shape_msgs. Vectors may be mappings (ROS) or lists (Robowflex)."""

from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from ..arrays import Array
from ..bounds import MAX_TRIANGLES, require_at_most
from ..errors import InputError
from ..geometry.poses import IDENTITY, pose
from ..geometry.shapes import Box, Cone, Cylinder, Mesh, Placed, Plane, Shape, Sphere
from ..values import fields, integer, items, number, numbers, text

PRIMITIVES: dict[int, tuple[Any, int]] = {1: (Box, 3), 2: (Sphere, 1), 3: (Cylinder, 2), 4: (Cone, 2)}
_PRIMITIVE_NAMES = {kind.__name__.lower(): code for code, (kind, _) in PRIMITIVES.items()}


def _components(value: Any, what: str, **defaults: float) -> Any:
    if not isinstance(value, list | tuple):
        value = fields(value, what, **defaults)
    elif len(value) != len(defaults):
        raise InputError(f"{what} must have {len(defaults)} numbers, not {len(value)}")
    return tuple(number(entry, what) for entry in value)


def read_vector(value: Any, what: str = "a position") -> tuple[float, float, float]:
    return _components(value, what, x=0.0, y=0.0, z=0.0)


def read_quaternion(value: Any) -> tuple[float, float, float, float]:
    return _components(value, "an orientation", x=0.0, y=0.0, z=0.0, w=1.0)


def read_pose(message: Any) -> Array:
    if message is None:
        return IDENTITY
    position, orientation = fields(message, "a pose", position=None, orientation=None)
    return pose(read_vector(position), read_quaternion(orientation))


def read_transform(message: Any) -> Array:
    translation, rotation = fields(message, "a transform", translation=None, rotation=None)
    return pose(read_vector(translation, "a translation"), read_quaternion(rotation))


def read_frame(header: Any) -> str:
    return text(fields(header, "a header", frame_id="", stamp=None, seq=None)[0], "frame_id")


def _primitive(message: Any) -> Shape:
    kind, dimensions, _ = fields(message, "a primitive", type=0, dimensions=(), polygon=None)
    code = (isinstance(kind, str) and _PRIMITIVE_NAMES.get(kind.lower())) or integer(kind, "a primitive's type")
    if code not in PRIMITIVES:
        raise InputError(f"primitive type {code} is not supported; use box (1), sphere (2), cylinder (3) or cone (4)")
    (shape, count), sizes = PRIMITIVES[code], numbers(dimensions, "dimensions")
    if len(sizes) < count or any(sizes[count:]):  # clients often leave zeros at the end
        raise InputError(f"a {shape.__name__.lower()} takes {count} dimensions, not {len(sizes)}")
    return shape(*sizes[:count])


def _triples(rows: Any, keys: tuple[str, ...], what: str) -> Array:
    """Shaped (row, 3), without the cost of `fields` on each of a large mesh's rows."""
    if len(rows) and not isinstance(rows[0], list | tuple):
        rows = map((itemgetter if isinstance(rows[0], dict) else attrgetter)(*keys), rows)
    try:
        rows = list(rows)
        if set(map(len, rows)) - {3}:
            raise ValueError("a row does not hold three")
        if rows and isinstance(rows[0], np.ndarray):
            return np.concatenate(rows).reshape(-1, 3).astype(float)
        return np.fromiter(map(float, chain.from_iterable(rows)), float).reshape(-1, 3)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"each of a mesh's {what} needs three numbers, as {', '.join(keys)} ({error})") from None


def _mesh(message: Any) -> Mesh:
    triangles, vertices = fields(message, "a mesh", triangles=(), vertices=())
    require_at_most(len(items(triangles, "triangles")), MAX_TRIANGLES, "triangles")
    indices = _triples(triangles, ("vertex_indices",), "triangles")
    if not (np.abs(indices) < 2**53).all() or (indices != np.floor(indices)).any():
        raise InputError("a mesh's vertex indices must be whole numbers")
    return Mesh(_triples(items(vertices, "vertices"), ("x", "y", "z"), "vertices"), indices.astype(np.int64))


def _plane(message: Any) -> Plane:
    coefficients = numbers(fields(message, "a plane", coef=())[0], "coef")
    if len(coefficients) != 4:
        raise InputError(f"a plane takes 4 coefficients, not {len(coefficients)}")
    return Plane(*coefficients)


_READERS = {"primitive": _primitive, "mesh": _mesh, "plane": _plane}


def read_shapes(kind: str, shapes: Any, poses: Any) -> list[Placed]:
    """`kind` is primitive, mesh or plane. As in MoveIt, a missing pose is the identity."""
    shapes, poses = items(shapes, f"the list of {kind} shapes"), items(poses, f"{kind}_poses")
    if len(poses) > len(shapes):
        raise InputError(f"it has {len(poses)} {kind}_poses for {len(shapes)} shapes")
    return [
        Placed(_READERS[kind](shape), read_pose(poses[i] if i < len(poses) else None)) for i, shape in enumerate(shapes)
    ]
