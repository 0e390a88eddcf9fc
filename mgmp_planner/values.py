"""Typed values out of parsed files and ROS messages, with errors that name the field."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .errors import InputError, unknown

CUT_SHORT = "was cut short with '...'; save the message with `ros2 topic echo --full-length`"
_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def _wrong(value: Any, what: str, expected: str) -> InputError:
    if isinstance(value, str) and (value == "..." or value.startswith(("<sequence type", "<array type"))):
        return InputError(f"{what} {CUT_SHORT}")
    shown = f"a {type(value).__name__}" if isinstance(value, list | dict) else repr(value)[:60]
    return InputError(f"{what} must be {expected}, not {shown}")


def fields(message: Any, what: str, **defaults: Any) -> list[Any]:
    """The named fields of a mapping or a ROS message, in order. A mapping may leave some out but add none."""
    if message is None:
        return list(defaults.values())
    if isinstance(message, dict):
        if not message.keys() <= defaults.keys():
            raise unknown(f"field of {what}:", next(key for key in message if key not in defaults), defaults)
        return [default if (value := message.get(key)) is None else value for key, default in defaults.items()]
    if not hasattr(message, "get_fields_and_field_types"):
        raise _wrong(message, what, "a mapping")
    return [getattr(message, key, default) for key, default in defaults.items()]


def items(value: Any, what: str) -> Sequence[Any]:
    if isinstance(value, str | dict) or not hasattr(value, "__len__"):
        raise _wrong(value, what, "a list")
    if len(value) and isinstance(value[-1], str) and value[-1] == "...":
        raise InputError(f"{what} {CUT_SHORT}")
    return value


def number(value: Any, what: str) -> float:
    try:
        result = float(value)
    except (TypeError, ValueError, OverflowError):
        raise _wrong(value, what, "a finite number") from None
    if not math.isfinite(result):
        raise _wrong(value, what, "a finite number")
    return result


def numbers(value: Any, what: str) -> list[float]:
    return [number(entry, what) for entry in items(value, what)]


def integer(value: Any, what: str) -> int:
    """Also a ROS `byte`, which rclpy holds as bytes and `ros2 topic echo` prints as a control character."""
    if isinstance(value, bytes | str) and len(value) == 1 and ord(value) < 32:
        return ord(value)
    if not (result := number(value, what)).is_integer():
        raise _wrong(value, what, "a whole number")
    return int(result)


def flag(value: Any, what: str) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if not isinstance(value, str | int) or str(value).lower() not in _TRUTHS:
        raise _wrong(value, what, "true or false")
    return _TRUTHS[str(value).lower()]


def text(value: Any, what: str) -> str:
    if not isinstance(value, str | int):
        raise _wrong(value, what, "text")
    return str(value)


def names(value: Any, what: str) -> list[str]:
    return [text(entry, what) for entry in items(value, what)]


def paired(keys: Sequence[Any], values: Sequence[Any], what: str) -> dict[Any, Any]:
    if len(keys) != len(values):
        raise InputError(f"{what} has {len(keys)} names but {len(values)} values")
    pairs = dict(zip(keys, values, strict=True))
    for key, value in zip(keys, values, strict=True) if len(pairs) < len(keys) else ():
        if not np.array_equal(pairs[key], value):
            raise InputError(f"{what} gives {key!r} two different values")
    return pairs
