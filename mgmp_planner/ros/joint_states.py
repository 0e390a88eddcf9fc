"""The latest measured position of each joint, and how old it is."""

import math
import threading
import time
from collections.abc import Iterable
from itertools import chain, repeat
from typing import NamedTuple

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState

from .convert import nanoseconds
from .inbox import Inbox
from .process import in_background

POLL_SECONDS = 0.02


class Reading(NamedTuple):
    position: float
    arrived: float  # by time.monotonic
    stamp: int  # nanoseconds by the driver's clock, or zero
    velocity: float  # NaN if the driver gives none


class JointStates:
    """Joints may come in separate messages. A position that is not finite, or that repeats a stamp, is no reading."""

    def __init__(self, node: Node, topic: str) -> None:
        qos = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)  # matches publishers of either kind
        self._inbox = Inbox(node, JointState, topic, qos)
        self._readings: dict[str, Reading] = {}
        self._lock = threading.Lock()
        in_background(self._poll)

    def _poll(self) -> None:
        while True:
            self.latest()
            time.sleep(POLL_SECONDS)

    def latest(self) -> dict[str, Reading]:
        with self._lock:
            readings = self._readings
            if letters := self._inbox.take():
                readings = dict(readings)
            for data, arrived, _ in letters:
                message = deserialize_message(data, JointState)
                stamp = nanoseconds(message.header.stamp)
                if len(message.name) == len(message.position):
                    velocities = chain(message.velocity, repeat(math.nan))
                    for name, position, velocity in zip(message.name, message.position, velocities, strict=False):
                        old = readings.get(name)
                        if math.isfinite(position) and not (
                            stamp and old and (position, stamp) == (old.position, old.stamp)
                        ):
                            readings[name] = Reading(position, arrived, stamp, velocity)
            self._readings = readings
            return readings

    def fault(self, readings: dict[str, Reading], joints: Iterable[str], timeout: float) -> str:
        """Why these joints' positions cannot be relied on, or nothing if they can."""
        now = time.monotonic()
        for name in joints:
            if name not in readings:
                return f"{self._inbox.topic} has not reported {name}"
            if (age := now - readings[name].arrived) > timeout:
                return f"{self._inbox.topic} last reported {name} {age:.2f} s ago"
        return ""
