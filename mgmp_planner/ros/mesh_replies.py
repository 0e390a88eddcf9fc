"""Copies a held mesh straight into a reply's C message. rclpy would make, and then convert, an object for each row."""

import ctypes
from functools import cache
from operator import attrgetter
from typing import Any

from ..arrays import Array
from ..geometry.shapes import Mesh
from ..messages.response import Message, mesh_message
from .in_place import FROM_PYTHON, Sequence, c_function, layout_is_known, replace_c_function, view_at

_malloc = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t)(("malloc", ctypes.CDLL(None)))  # rosidl frees it


class _Rows(list[Any]):
    """Empty, as far as rclpy sees."""

    def __init__(self, array: Array) -> None:
        self.array = array


def deferred_mesh(mesh: Mesh) -> Message:
    """Stands for the mesh in a message whose type has been given to `send_meshes_in_place`."""
    if not layout_is_known():
        return mesh_message(mesh)
    return {"triangles": _Rows(mesh.faces), "vertices": _Rows(mesh.vertices)}


def _fill(sequence: Sequence, rows: Any) -> bool:
    if isinstance(rows, _Rows):
        if not (address := _malloc(rows.array.nbytes)):
            return False
        ctypes.memmove(address, rows.array.ctypes.data, rows.array.nbytes)
        sequence.data, sequence.size, sequence.capacity = address, len(rows.array), len(rows.array)
    return True


@cache
def _converter(kind: Any, state: str) -> Any:
    convert = c_function(kind, "_CONVERT_FROM_PY", FROM_PYTHON)

    def meshes(message: Any) -> list[Any]:
        return [mesh for held in attrgetter(state)(message).attached_collision_objects for mesh in held.object.meshes]

    def convert_and_fill(message: Any, address: int) -> bool:
        return convert(message, address) and all(
            _fill(view.c_triangles, given.triangles) and _fill(view.c_vertices, given.vertices)
            for given, view in zip(meshes(message), meshes(view_at(address, kind)), strict=True)
        )

    return FROM_PYTHON(convert_and_fill)


def send_meshes_in_place(kind: Any, state: str) -> None:
    """`state` is the path to this message type's RobotState."""
    if layout_is_known():
        replace_c_function(kind, "_CONVERT_FROM_PY", _converter(kind, state))
