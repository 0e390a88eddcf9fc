"""Services and actions whose replies come later, from other threads, so that the executor never waits for a plan."""

from collections.abc import Callable
from typing import Any, TypeAlias

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.task import Future

from .inbox import arrival

Cancel: TypeAlias = Callable[[], None]
RESULT_SECONDS = 10  # as in rclcpp. rclpy's 900 would keep every goal, and list it in every status message
_DEEP = QoSProfile(depth=1024)  # the usual ten would lose requests in a burst, without a word


def serve(node: Node, kind: Any, name: str, start: Callable[[Any, float, Callable[[Any], None]], Any]) -> None:
    """`start(request, arrived, reply)` must return at once."""
    service = node.create_service(kind, name, lambda request, _: request, qos_profile=_DEEP)
    send = service.send_response

    def begin(request: Any, header: Any) -> None:
        arrived = arrival(header.received_timestamp, header.source_timestamp)
        start(request, arrived, lambda response: send(response, header))

    service.send_response = begin  # the executor hands this the callback's result, with the header that a reply needs


class Goal:
    """An accepted goal. Whoever works on it sets `on_cancel`, and calls `end` once, from any thread."""

    def __init__(self, node: Node, handle: Any) -> None:
        self.request, self.cancelled = handle.request, False
        self.on_cancel: Cancel = lambda: None
        self._node, self._handle, self._future = node, handle, Future()

    def feedback(self, message: Any) -> None:
        self._handle.publish_feedback(message)

    def end(self, result: Any, succeeded: bool) -> None:
        self._future.set_result((result, succeeded))
        self._node.executor.wake()

    async def result(self) -> Any:
        result, succeeded = await self._future
        if succeeded:
            self._handle.succeed()
        elif self._handle.is_cancel_requested:
            self._handle.canceled()
        else:
            self._handle.abort()
        return result


class Action:
    """`start(goal)` must return at once."""

    def __init__(
        self, node: Node, kind: Any, name: str, start: Callable[[Goal], None], accept: Callable[[Any], bool] = bool
    ) -> None:
        self._node, self._start, self._goals = node, start, dict[bytes, Goal]()
        self._server = ActionServer(
            node,
            kind,
            name,
            self._execute,
            goal_callback=lambda request: GoalResponse.ACCEPT if accept(request) else GoalResponse.REJECT,
            handle_accepted_callback=self._accepted,
            cancel_callback=self._cancel,
            goal_service_qos_profile=_DEEP,
            result_service_qos_profile=_DEEP,
            cancel_service_qos_profile=_DEEP,
            result_timeout=RESULT_SECONDS,
        )

    @property
    def idle(self) -> bool:
        return not self._goals

    def _accepted(self, handle: Any) -> None:
        goal = self._goals[bytes(handle.goal_id.uuid)] = Goal(self._node, handle)
        handle._goal_request = None  # or rclpy would keep its scene for as long as its result
        handle.execute()
        self._start(goal)

    async def _execute(self, handle: Any) -> Any:
        try:
            return await self._goals[bytes(handle.goal_id.uuid)].result()
        finally:
            del self._goals[bytes(handle.goal_id.uuid)]

    def _cancel(self, handle: Any) -> CancelResponse:
        if goal := self._goals.get(bytes(handle.goal_id.uuid)):
            goal.cancelled = True
            goal.on_cancel()
        return CancelResponse.ACCEPT
