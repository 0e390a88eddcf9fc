"""Poses and shapes from geometry_msgs and shape_msgs. Vectors may be mappings (ROS) or lists (Robowflex)."""

from functools import lru_cache
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from ..arrays import Array
from ..bounds import MAX_OBJECTS, MAX_TRIANGLES, require_at_most
from ..deadline import checkpoint, in_time, unless_late
from ..errors import InputError
from ..geometry.poses import IDENTITY, rigid
from ..geometry.shapes import Box, Cone, Cylinder, Mesh, Placed, Plane, Shape, Sphere
from ..values import fields, integer, items, number, numbers, text

PRIMITIVES: dict[int, tuple[Any, int]] = {1: (Box, 3), 2: (Sphere, 1), 3: (Cylinder, 2), 4: (Cone, 2)}
_PRIMITIVE_NAMES = {kind.__name__.lower(): code for code, (kind, _) in PRIMITIVES.items()}
_UNMOVED = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)
_POSE_FIELDS = {"position", "orientation"}
_XYZ, _XYZW = itemgetter(*"xyz"), itemgetter(*"xyzw")
_ROWS_AT_ONCE = 8192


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


def _pose_from(position: Any, orientation: Any, what: str) -> Array:
    """IDENTITY itself for the pose that MoveIt calls empty."""
    try:  # a whole pose of plain numbers skips the careful reading, which is several times slower
        if type(position) is type(orientation) is list:
            (px, py, pz), (x, y, z, w) = position, orientation
        elif type(position) is dict and len(position) == 3 and len(orientation) == 4:
            (px, py, pz), (x, y, z, w) = _XYZ(position), _XYZW(orientation)
        else:
            px, py, pz = position.x, position.y, position.z
            x, y, z, w = orientation.x, orientation.y, orientation.z, orientation.w
        values = float(px), float(py), float(pz), float(x), float(y), float(z), float(w)
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        values = (*read_vector(position, what), *read_quaternion(orientation))
    return IDENTITY if values == _UNMOVED else rigid(*values)


def read_pose(message: Any) -> Array:
    if message is None:
        return IDENTITY
    if type(message) is dict and message.keys() == _POSE_FIELDS:
        return _pose_from(message["position"], message["orientation"], "a position")
    position, orientation = fields(message, "a pose", position=None, orientation=None)
    return _pose_from(position, orientation, "a position")


def read_transform(message: Any) -> Array:
    translation, rotation = fields(message, "a transform", translation=None, rotation=None)
    return _pose_from(translation, rotation, "a translation")


def read_frame(header: Any) -> str:
    if header is None:
        return ""
    return text(fields(header, "a header", frame_id="", stamp=None, seq=None)[0], "frame_id")


@lru_cache(1024)
def _primitive_from(kind: Any, dimensions: Any) -> Shape:
    code = (isinstance(kind, str) and _PRIMITIVE_NAMES.get(kind.lower())) or integer(kind, "a primitive's type")
    if code not in PRIMITIVES:
        raise InputError(f"primitive type {code} is not supported; use box (1), sphere (2), cylinder (3) or cone (4)")
    (shape, count), sizes = PRIMITIVES[code], numbers(dimensions, "dimensions")
    if len(sizes) < count or any(sizes[count:]):  # clients often leave zeros at the end
        raise InputError(f"a {shape.__name__.lower()} takes {count} dimensions, not {len(sizes)}")
    return shape(*sizes[:count])


def _primitive(message: Any) -> Shape:
    kind, dimensions, _ = fields(message, "a primitive", type=0, dimensions=(), polygon=None)
    try:
        return _primitive_from(kind, tuple(dimensions if type(dimensions) is list else items(dimensions, "dimensions")))
    except TypeError:  # the cache cannot take a list or a mapping, which is then refused by name
        return _primitive_from.__wrapped__(kind, dimensions)


def _flat(rows: Any, keys: tuple[str, ...]) -> Array:
    if isinstance(rows[0], dict):
        if set(map(len, rows)) != {len(keys)}:
            raise ValueError("one has other fields")
        rows = list(map(itemgetter(*keys), rows))
    elif hasattr(rows[0], f"_{keys[0]}"):  # rclpy's properties take several times longer than the slots behind them
        rows = list(map(attrgetter(*(f"_{key}" for key in keys)), rows))
        if len(keys) == 1:
            return np.frombuffer(b"".join(rows), np.uint32)
    if set(map(len, rows)) != {3} or not set(map(type, rows)).isdisjoint((str, dict)):
        raise ValueError("one does not hold three")
    return np.fromiter(map(float, chain.from_iterable(rows)), float, 3 * len(rows))


def _triples(rows: Any, keys: tuple[str, ...], what: str, kind: type) -> Array:
    """Shaped (row, 3), without the cost of `fields` on each of a large mesh's rows."""
    if isinstance(rows, np.ndarray) and np.can_cast(rows.dtype, kind, "same_kind"):
        return rows
    result: Array = np.empty((len(rows), 3), kind)
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        checkpoint("reading a mesh")
        try:
            values = _flat(rows[first : first + _ROWS_AT_ONCE], keys).reshape(-1, 3)
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"each of a mesh's {what} needs three numbers, as {', '.join(keys)} ({error})") from None
        if kind is np.int32 and not (np.abs(values).max() < 2**31 and (values == np.floor(values)).all()):
            raise InputError("a mesh's vertex indices must be whole numbers below the count of its vertices")
        result[first : first + _ROWS_AT_ONCE] = values
    result.flags.writeable = False
    return result


def _mesh(message: Any) -> Mesh:
    if isinstance(message, Mesh):  # a scene file has named it
        return message
    triangles, vertices = fields(message, "a mesh", triangles=(), vertices=())
    require_at_most(len(items(triangles, "triangles")), MAX_TRIANGLES, "triangles")
    require_at_most(len(items(vertices, "vertices")), 3 * MAX_TRIANGLES, "vertices")
    faces = _triples(triangles, ("vertex_indices",), "triangles", np.int32)
    points = _triples(vertices, ("x", "y", "z"), "vertices", float)

    def make() -> Mesh:
        mesh = Mesh(points, faces)
        _ = mesh.key
        return mesh

    return unless_late("reading a mesh", len(faces) // 8, make)


def _plane(message: Any) -> Plane:
    coefficients = numbers(fields(message, "a plane", coef=())[0], "coef")
    if len(coefficients) != 4:
        raise InputError(f"a plane takes 4 coefficients, not {len(coefficients)}")
    return Plane(*coefficients)


_READERS = {"primitive": _primitive, "mesh": _mesh, "plane": _plane}


def read_shapes(kind: str, shapes: Any, poses: Any) -> list[Placed]:
    """`kind` is primitive, mesh or plane. As in MoveIt, a missing pose is the identity."""
    if type(shapes) is type(poses) is list and len(shapes) == len(poses) == 1:  # as most objects are
        return [Placed(_READERS[kind](shapes[0]), read_pose(poses[0]))]
    shapes, poses = items(shapes, f"the list of {kind} shapes"), items(poses, f"{kind}_poses")
    if len(poses) > len(shapes):
        raise InputError(f"it has {len(poses)} {kind}_poses for {len(shapes)} shapes")
    require_at_most(len(shapes), MAX_OBJECTS, "shapes")
    return [
        Placed(_READERS[kind](shape), read_pose(poses[i]) if i < len(poses) else IDENTITY)
        for i, shape in enumerate(in_time(shapes, "reading the scene"))
    ]
