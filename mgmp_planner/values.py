"""Typed values out of parsed files and ROS messages, with errors that name the field."""

import math
from array import array
from collections import UserList
from collections.abc import Sequence
from typing import Any

import numpy as np

from .errors import InputError, unknown

CUT_SHORT = "was cut short with '...'; save the message with `ros2 topic echo --full-length`"
_PLAIN = frozenset((float, int))
_LISTS, _SEQUENCES = (list, tuple), (list, tuple, array, np.ndarray, bytes, bytearray, UserList)
_TRUTHS: dict[Any, bool] = {
    spelling: truth
    for truth, words in ((True, ("true", "yes", "on", "1")), (False, ("false", "no", "off", "0")))
    for word in words
    for spelling in (word, word.title(), word.upper(), truth)
}


def _wrong(value: Any, what: str, expected: str) -> InputError:
    if isinstance(value, str) and (value == "..." or value.startswith(("<sequence type", "<array type"))):
        return InputError(f"{what} {CUT_SHORT}")
    shown = f"a {type(value).__name__}" if isinstance(value, list | dict) else repr(value)[:60]
    return InputError(f"{what} must be {expected}, not {shown}")


def fields(message: Any, what: str, /, **defaults: Any) -> list[Any]:
    """The named fields of a mapping or a ROS message, in order. A mapping may leave some out but add none."""
    if isinstance(message, dict):
        for key, value in message.items():
            if key not in defaults:
                raise unknown(f"field of {what}:", key, defaults)
            if value is not None:
                defaults[key] = value
    elif hasattr(message, "get_fields_and_field_types"):
        return [getattr(message, key, default) for key, default in defaults.items()]
    elif message is not None:
        raise _wrong(message, what, "a mapping")
    return [*defaults.values()]


def field(message: Any, name: str) -> Any:
    """One field of a mapping or a ROS message, or None."""
    return message.get(name) if isinstance(message, dict) else getattr(message, name, None)


def items(value: Any, what: str) -> Sequence[Any]:
    if type(value) not in _LISTS and (not isinstance(value, _SEQUENCES) or getattr(value, "ndim", 1) == 0):
        raise _wrong(value, what, "a list")
    if len(value) and type(value[-1]) is str and value[-1] == "...":
        raise InputError(f"{what} {CUT_SHORT}")
    return value


def number(value: Any, what: str) -> float:
    if type(value) is float and value - value == 0.0:
        return value
    try:
        result = float(value)
    except (TypeError, ValueError, OverflowError):
        raise _wrong(value, what, "a finite number") from None
    if not math.isfinite(result) or type(value) is bool:
        raise _wrong(value, what, "a finite number")
    return result


def numbers(value: Any, what: str) -> list[float]:
    entries = items(value, what)
    if _PLAIN.issuperset(map(type, entries)):
        try:
            if math.isfinite(sum(result := [*map(float, entries)])):
                return result
        except OverflowError:
            pass
    return [number(entry, what) for entry in entries]


def integer(value: Any, what: str) -> int:
    """Also a ROS `byte`, which rclpy holds as bytes and `ros2 topic echo` prints as a control character."""
    if isinstance(value, (bytes, str)) and len(value) == 1 and ord(value) < 32:
        return ord(value)
    if not (result := number(value, what)).is_integer():
        raise _wrong(value, what, "a whole number")
    return int(result)


def flag(value: Any, what: str) -> bool:
    try:
        return _TRUTHS[value]
    except (KeyError, TypeError):
        raise _wrong(value, what, "true or false") from None


def flags(value: Any, what: str) -> bytes:
    """A list of truth values as zeros and ones."""
    try:
        return bytes(map(_TRUTHS.__getitem__, items(value, what)))
    except (KeyError, TypeError):
        return bytes(flag(entry, what) for entry in value)


def text(value: Any, what: str) -> str:
    if type(value) is str:
        return value
    if not isinstance(value, str | int | float):
        raise _wrong(value, what, "text")
    return str(value)


def names(value: Any, what: str) -> list[str]:
    return [entry if type(entry) is str else text(entry, what) for entry in items(value, what)]


def paired(keys: Sequence[Any], values: Sequence[Any], what: str) -> dict[Any, Any]:
    if len(keys) != len(values):
        raise InputError(f"{what} has {len(keys)} names but {len(values)} values")
    pairs = dict(zip(keys, values, strict=True))
    for key, value in zip(keys, values, strict=True) if len(pairs) < len(keys) else ():
        if not np.array_equal(pairs[key], value):
            raise InputError(f"{what} gives {key!r} two different values")
    return pairs
