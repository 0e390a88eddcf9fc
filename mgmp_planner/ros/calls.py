"""Calling services and actions from threads other than the executor's."""

import threading
import time
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node


def call(client: Any, request: Any, seconds: float) -> Any:
    """Raises TimeoutError if the service is absent or takes longer than this."""
    if client.service_is_ready():
        done, future = threading.Event(), client.call_async(request)
        future.add_done_callback(lambda _: done.set())
        if done.wait(seconds):
            return future.result()
        client.remove_pending_request(future)
    raise TimeoutError(f"{client.service_name} does not answer")


def wait_until(condition: Callable[[], Any], seconds: float, step: float = 0.005) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := bool(condition())) and time.monotonic() < deadline:
        time.sleep(step)
    return met


class Errand:
    """A goal on its way. rclpy's ActionClient loses replies to other threads' calls, so all go through the executor."""

    def __init__(self, node: Node, client: ActionClient, goal: Any) -> None:
        self.accepted: bool | None = None
        self.feedback: tuple[Any, float] | None = None  # the latest, and when it came by time.monotonic
        self.status = 0
        self.result: Any = None
        self.sent, self.ended = threading.Event(), threading.Event()  # a rejection ends it too
        self._executor, self._handle, self._cancelled = node.executor, None, False
        self._executor.create_task(self._send, client, goal)

    def _send(self, client: ActionClient, goal: Any) -> None:
        client.send_goal_async(goal, feedback_callback=self._heard).add_done_callback(self._answered)
        self.sent.set()

    def cancel(self) -> None:
        """If the goal is yet to be accepted, it is cancelled once it is."""
        self._executor.create_task(self._cancel)

    def _cancel(self) -> None:
        self._cancelled = True
        if self._handle is not None and not self.ended.is_set():
            self._handle.cancel_goal_async()

    def _heard(self, message: Any) -> None:
        self.feedback = message.feedback, time.monotonic()

    def _answered(self, future: Any) -> None:
        self.accepted = future.result().accepted
        if not self.accepted:
            self.ended.set()
            return
        self._handle = future.result()
        future.result().get_result_async().add_done_callback(self._ended)
        if self._cancelled:
            self._cancel()

    def _ended(self, future: Any) -> None:
        self.status, self.result = future.result().status, future.result().result
        self.ended.set()
