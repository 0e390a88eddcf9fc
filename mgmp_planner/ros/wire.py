"""Reads serialised messages."""

from typing import Any

from rclpy.serialization import deserialize_message


def decode(data: bytes, kind: Any) -> Any:
    return deserialize_message(data, kind)
