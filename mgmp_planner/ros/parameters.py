"""Declares the fields of dataclasses such as Settings as ROS parameters, and keeps the two in step."""

import logging
from dataclasses import Field, fields, replace
from difflib import get_close_matches
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..errors import InputError
from ..settings import checked_option

Record = TypeVar("Record")
_log = logging.getLogger(__name__)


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
        ours = (parameter for parameter in parameters if parameter.name in self._fields)
        changes = {given.name: checked_option(self._fields[given.name], given.value, "parameter") for given in ours}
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
