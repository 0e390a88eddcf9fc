"""Declares the fields of dataclasses such as Settings as ROS parameters, and keeps the two in step."""

import logging
from dataclasses import Field, field, fields, replace
from difflib import get_close_matches
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from .. import values
from ..errors import InputError

Record = TypeVar("Record")
_CONVERTERS: dict[type, Any] = {int: values.integer, float: values.number, bool: values.flag, str: values.text}
_log = logging.getLogger(__name__)


def option(default: Any, description: str, low: float | None = None, high: float | None = None, **more: bool) -> Any:
    """A field like those of Settings. With `fixed=True` it is read once, at start-up."""
    return field(default=default, metadata={"description": description, "low": low, "high": high, **more})


def _checked(entry: Field[Any], given: Any) -> Any:
    value = _CONVERTERS[type(entry.default)](given, f"parameter {entry.name}")
    low, high = entry.metadata["low"], entry.metadata["high"]
    if low is not None and not low <= value <= high:
        raise InputError(f"parameter {entry.name} must be between {low:g} and {high:g}, not {value}")
    return value


def _descriptor(entry: Field[Any]) -> ParameterDescriptor:
    """Typed loosely, so that `clearance:=0` is taken as 0.0."""
    about = entry.metadata
    descriptor = ParameterDescriptor(
        description=about["description"], read_only=about.get("fixed", False), dynamic_typing=True
    )
    if about["low"] is not None and isinstance(entry.default, float):
        descriptor.floating_point_range = [
            FloatingPointRange(from_value=float(about["low"]), to_value=float(about["high"]))
        ]
    elif about["low"] is not None:
        descriptor.integer_range = [IntegerRange(from_value=int(about["low"]), to_value=int(about["high"]))]
    return descriptor


class Declared(Generic[Record]):
    """`value` is the record as the parameters stand now. A change that it cannot take is refused with the reason."""

    def __init__(self, node: Node, defaults: Record) -> None:
        self._fields = {entry.name: entry for entry in fields(defaults)}  # type: ignore[arg-type]
        self.value = defaults
        self.value = self._changed(list(node._parameter_overrides.values()))
        for name, entry in self._fields.items():
            node.declare_parameter(name, getattr(self.value, name), _descriptor(entry), ignore_override=True)
        node.add_on_set_parameters_callback(self._check)
        node.add_post_set_parameters_callback(self._apply)

    def _changed(self, parameters: list[Parameter]) -> Record:
        changes = {p.name: _checked(self._fields[p.name], p.value) for p in parameters if p.name in self._fields}
        return replace(self.value, **changes) if changes else self.value  # type: ignore[type-var]

    def _check(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            self._changed(parameters)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply(self, parameters: list[Parameter]) -> None:
        self.value = self._changed(parameters)


def refuse_misspelt(node: Node) -> None:
    """ROS drops undeclared parameters in silence. Those far from any of ours may be meant for every node."""
    declared = list(node.get_parameters_by_prefix(""))
    for name in node._parameter_overrides.keys() - declared:
        if close := get_close_matches(name, declared, 1, 0.8):
            raise InputError(f"unknown parameter {name!r}; did you mean {close[0]!r}?")
        _log.warning("the parameter %r is not one of this node's", name)
