"""A subscription emptied on demand, so that its reader sees all that has arrived at no cost to the executor."""

import time
from typing import Any, NamedTuple

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node


class _Never(CallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False

    def beginning_execution(self, entity: Any) -> bool:
        return False

    def ending_execution(self, entity: Any) -> None:
        pass


class Letter(NamedTuple):
    data: bytes  # serialised
    arrived: float  # by time.monotonic
    number: int | None  # in its publisher's sequence, where the middleware tells


def arrival(received: int, sent: int) -> float:
    """The middleware's wall-clock stamp of a reception, as a reading of time.monotonic.

    Some middlewares leave it zero. For a service, Fast DDS repeats the sender's stamp, whose clock may not be ours.
    """
    waited = 0.0 if received in (0, sent) else (time.time_ns() - received) * 1e-9
    return time.monotonic() - max(waited, 0.0)


class Inbox:
    def __init__(self, node: Node, kind: Any, topic: str, qos: Any) -> None:
        self.kind = kind
        self._subscription = node.create_subscription(kind, topic, lambda _: None, qos, callback_group=_Never())
        self.topic: str = self._subscription.topic_name

    @property
    def publishers(self) -> int:
        return self._subscription.get_publisher_count()

    def take(self) -> list[Letter]:
        letters = []
        with self._subscription.handle:
            while taken := self._subscription.handle.take_message(self.kind, True):
                data, about = taken
                arrived = arrival(about["received_timestamp"], about["source_timestamp"])
                letters.append(Letter(data, arrived, about["publication_sequence_number"]))
        return letters
