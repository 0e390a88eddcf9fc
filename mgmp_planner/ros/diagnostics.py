"""Publishes what is wrong, if anything, on /diagnostics."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from .process import in_background

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
LOOK_SECONDS, REPEAT_SECONDS = 0.1, 1.0


class Status(NamedTuple):
    part: str
    level: bytes
    message: str


def status(part: str, fault: str, level: bytes, otherwise: str = "ok") -> Status:
    return Status(part, level, fault) if fault else Status(part, OK, otherwise)


def publish_diagnostics(node: Node, statuses: Callable[[], Iterable[Status]]) -> None:
    """Once a second, and at once when a level changes."""
    publisher, name = node.create_publisher(DiagnosticArray, "/diagnostics", 10), node.get_fully_qualified_name()

    def publish() -> None:
        levels, due = list[bytes](), 0.0
        while True:
            found = list(statuses())
            if levels != (levels := [entry.level for entry in found]) or time.monotonic() > due:
                message, due = DiagnosticArray(), time.monotonic() + REPEAT_SECONDS
                message.header.stamp = node.get_clock().now().to_msg()
                message.status = [
                    DiagnosticStatus(level=level, name=f"{name[1:]}: {part}", message=text, hardware_id=name)
                    for part, level, text in found
                ]
                publisher.publish(message)
            time.sleep(LOOK_SECONDS)

    in_background(publish)
