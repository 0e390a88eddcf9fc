"""Builds rclpy messages from the plain dictionaries that messages/ writes."""

from collections.abc import Mapping
from functools import cache, reduce
from importlib import import_module
from typing import Any, TypeVar

M = TypeVar("M")


@cache
def message_class(*names: str) -> Any:
    """The parts of an action are named like `MoveGroup_Goal`."""
    return reduce(getattr, names[-1].split("_"), import_module(".".join(names[:-1])))


@cache
def _element_class(kind: Any, field: str) -> Any:
    slot = dict(zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True))[field]
    return message_class(*slot.value_type.namespaced_name())


def filled(message: M, values: Mapping[str, Any]) -> M:
    for name, value in values.items():
        if type(value) is dict:
            filled(getattr(message, name), value)
        elif type(value) is list and value and type(value[0]) is dict:
            kind = _element_class(type(message), name)  # type: ignore[arg-type]
            setattr(message, name, [filled(kind(), entry) for entry in value])
        else:
            setattr(message, name, value)
    return message


def nanoseconds(stamp: Any) -> int:
    """Of a Time or a Duration message."""
    return stamp.sec * 10**9 + stamp.nanosec
