"""Reads large messages in the C structs that the middleware filled.

rclpy makes a Python object of every vertex and triangle before a callback runs, which holds up the executor for
seconds. A view costs nothing until its fields are read, by a worker and under the request's deadline.
"""

import ctypes
import logging
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from moveit_msgs.action import MoveGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.serialization import deserialize_message
from rosidl_parser import definition as idl
from unique_identifier_msgs.msg import UUID

from ..arrays import Array
from ..errors import InputError
from ..recent import cached
from .convert import message_class

_NUMBERS: dict[str, Any] = {
    "boolean": ctypes.c_bool,
    "octet": ctypes.c_uint8,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    **{f"{sign}int{bits}": getattr(ctypes, f"c_{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
}
_MESH_ROWS = {("Mesh", "triangles"): np.uint32, ("Mesh", "vertices"): np.float64}
_ADDRESS, _OBJECT = ctypes.c_void_p, ctypes.py_object
FROM_PYTHON = ctypes.PYFUNCTYPE(ctypes.c_bool, _OBJECT, _ADDRESS)
_CREATE, _DESTROY = ctypes.PYFUNCTYPE(_ADDRESS), ctypes.CFUNCTYPE(None, _ADDRESS)
_capsule_address = ctypes.PYFUNCTYPE(_ADDRESS, _OBJECT, _ADDRESS)(("PyCapsule_GetPointer", ctypes.pythonapi))
_new_capsule = ctypes.PYFUNCTYPE(_OBJECT, _ADDRESS, _ADDRESS, _ADDRESS)(("PyCapsule_New", ctypes.pythonapi))
_rmw = ctypes.CDLL(rclpy_implementation.__file__)  # the middleware is among what it links
_deserialize = ctypes.CFUNCTYPE(ctypes.c_int, _ADDRESS, _ADDRESS, _ADDRESS)(("rmw_deserialize", _rmw))
_log = logging.getLogger(__name__)


class Sequence(ctypes.Structure):
    """rosidl's layout for a string, too."""

    _fields_ = (("data", _ADDRESS), ("size", ctypes.c_size_t), ("capacity", ctypes.c_size_t))


class _Serialised(ctypes.Structure):
    _fields_ = (
        ("buffer", ctypes.c_char_p),
        ("length", ctypes.c_size_t),
        ("capacity", ctypes.c_size_t),
        ("allocator", _ADDRESS * 5),
    )


@cache
def c_function(kind: Any, name: str, prototype: Any) -> Any:
    if type(kind)._TYPE_SUPPORT is None:
        type(kind).__import_type_support__()
    return prototype(_capsule_address(getattr(type(kind), name), None))


def replace_c_function(kind: Any, name: str, callback: Any) -> None:
    """For this process. The caller keeps the callback alive."""
    c_function(kind, name, FROM_PYTHON)  # loads the type support, which would otherwise put rclpy's own back
    setattr(type(kind), name, _new_capsule(ctypes.cast(callback, _ADDRESS), None, None))


class _Memory:
    """A C message that lives for as long as a view of any part of it."""

    def __init__(self, kind: Any) -> None:
        self.address = c_function(kind, "_CREATE_ROS_MESSAGE", _CREATE)()
        self._destroy = c_function(kind, "_DESTROY_ROS_MESSAGE", _DESTROY)

    def __del__(self) -> None:
        self._destroy(self.address)


Reader = Callable[[int, Any], Any]  # of the value at an address, given what keeps it alive


def _c_type(slot: Any) -> Any:
    if isinstance(slot, idl.BasicType):
        return _NUMBERS[slot.typename]
    if isinstance(slot, idl.NamespacedType):
        return _view_class(message_class(*slot.namespaced_name()))
    return _c_type(slot.value_type) * slot.size if isinstance(slot, idl.Array) else Sequence


def _text(address: int, _: _Memory) -> str:
    return (ctypes.c_char_p.from_address(address).value or b"").decode(errors="replace")


def _view_reader(view_class: Any) -> Reader:
    def read(address: int, memory: _Memory) -> Any:
        view = view_class.from_address(address)
        view._memory = memory
        return view

    return read


def _rows_reader(dtype: Any) -> Reader:
    def read(address: int, _: _Memory) -> Array:
        sequence = Sequence.from_address(address)
        rows = np.empty((sequence.size, 3), dtype)
        ctypes.memmove(rows.ctypes.data, sequence.data, rows.nbytes)
        rows.flags.writeable = False
        return rows

    return read


def _list_reader(slot: Any) -> Reader:
    """Bytes come as bytes, since an octomap has millions."""
    element, length = _c_type(slot.value_type), slot.size if isinstance(slot, idl.Array) else None
    each = None if isinstance(slot.value_type, idl.BasicType) else _reader(slot.value_type)
    stride, pointer = ctypes.sizeof(element), ctypes.POINTER(element)

    def read(address: int, memory: _Memory) -> Any:
        sequence = Sequence.from_address(address)
        first, count = (address, length) if length else (sequence.data, sequence.size)
        if not count:
            return []
        if each:
            return [each(place, memory) for place in range(first, first + count * stride, stride)]
        if element in (ctypes.c_int8, ctypes.c_uint8):
            return ctypes.string_at(first, count)
        return ctypes.cast(first, pointer)[:count]

    return read


def _reader(slot: Any) -> Reader:
    if isinstance(slot, idl.AbstractString):
        return _text
    if not isinstance(slot, idl.NamespacedType):
        return _list_reader(slot)
    if slot.name == "UUID":  # rclpy hands a goal's id back to C
        return lambda address, _: UUID(uuid=list(ctypes.string_at(address, 16)))
    return _view_reader(_c_type(slot))


def _field(name: str, offset: int, read: Reader) -> cached[Any]:
    def value(view: Any) -> Any:
        return read(ctypes.addressof(view) + offset, view._memory)

    value.__name__ = name
    return cached(value)


@cache
def _view_class(kind: Any) -> Any:
    """It has the message's fields. Numbers are the struct's own, and the others are read on first use."""
    slots = dict(zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True))
    members = {name: name if isinstance(slot, idl.BasicType) else f"c_{name}" for name, slot in slots.items()}
    layout = [(members[name], _c_type(slot)) for name, slot in slots.items()]
    body = {"_fields_": layout, "get_fields_and_field_types": kind.get_fields_and_field_types}
    view_class = type(kind.__name__, (ctypes.Structure,), body)
    for name, member in members.items():
        if name != member:
            dtype = _MESH_ROWS.get((kind.__name__, name))
            read = _rows_reader(dtype) if dtype else _reader(slots[name])
            setattr(view_class, name, _field(name, getattr(view_class, member).offset, read))
    return view_class


def view_at(address: int, kind: Any, memory: _Memory | None = None) -> Any:
    """Without its `memory`, the view is good only for as long as someone else keeps the message."""
    return _view_reader(_view_class(kind))(address, memory)


def view_of(message: Any) -> Any:
    """A view of a copy of an rclpy message."""
    kind: Any = type(message)
    memory = _Memory(kind)
    c_function(kind, "_CONVERT_FROM_PY", FROM_PYTHON)(message, memory.address)
    return view_at(memory.address, kind, memory)


@cache
def layout_is_known() -> bool:
    """It is Jazzy's. Reading another as if it were would crash the node."""
    probe = MoveGroup.Goal()
    probe.planning_options.replan_delay = 1234.5  # the last field, after every kind of member
    if not (known := view_of(probe).planning_options.replan_delay == 1234.5):
        _log.warning("this ROS lays messages out differently from Jazzy, so a large scene will hold up replies")
    return known


def deserialised(data: bytes, kind: Any) -> Any:
    """A view of a serialised message. Unlike rclpy's function, this lets other threads run meanwhile."""
    if not layout_is_known():
        return deserialize_message(data, kind)
    memory, buffer = _Memory(kind), _Serialised(data, len(data), len(data))
    if _deserialize(ctypes.byref(buffer), _capsule_address(type(kind)._TYPE_SUPPORT, None), memory.address):
        raise InputError(f"a {kind.__name__} message cannot be read")
    return view_at(memory.address, kind, memory)


@cache
def _converter(kind: Any) -> Any:
    """Takes a C message's content, and leaves an empty one for rclpy to destroy."""
    size = ctypes.sizeof(_view_class(kind))

    def take(address: int) -> Any:
        memory = _Memory(kind)
        empty = ctypes.string_at(memory.address, size)
        ctypes.memmove(memory.address, address, size)
        ctypes.memmove(address, empty, size)
        return view_at(memory.address, kind, memory)

    return ctypes.PYFUNCTYPE(_OBJECT, _ADDRESS)(take)


def receive_in_place(*kinds: Any) -> None:
    """From now on, this process gets views wherever rclpy would give it a message of these types."""
    for kind in kinds if layout_is_known() else ():
        replace_c_function(kind, "_CONVERT_TO_PY", _converter(kind))
