"""What the node asks of move_group other than its scene: its parameters, and whether it is alive."""

from typing import Any

from rcl_interfaces.msg import ParameterType
from rcl_interfaces.srv import GetParameters, GetParameterTypes, ListParameters
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.parameter import parameter_value_to_python

from .calls import call

BEAT_SECONDS, BEATS_MISSED = 0.5, 6


def _call(client: Any, **fields: Any) -> Any:
    return call(client, client.srv_type.Request(**fields), 2.0)


class MoveGroupNode:
    """DDS takes 20 s to notice a process that was killed, so move_group is asked for a sign of life twice a second."""

    def __init__(self, node: Node, name: str) -> None:
        self.name = node.resolve_service_name(name)
        self._list = node.create_client(ListParameters, f"{name}/list_parameters")
        self._types = node.create_client(GetParameterTypes, f"{name}/get_parameter_types")
        self._get = node.create_client(GetParameters, f"{name}/get_parameters")
        self._beats: list[Any] = []  # unanswered
        self._heard = False
        node.create_timer(BEAT_SECONDS, self._beat, clock=Clock(clock_type=ClockType.STEADY_TIME))

    @property
    def silent(self) -> bool:
        """It answered once, and has stopped. Beats are counted, not seconds, in case this node was the one held up."""
        return self._heard and len(self._beats) >= BEATS_MISSED

    def _beat(self) -> None:
        if self._types.service_is_ready():
            if len(self._beats) >= BEATS_MISSED:
                self._types.remove_pending_request(self._beats.pop(0))
            self._beats.append(self._types.call_async(GetParameterTypes.Request()))
            self._beats[-1].add_done_callback(self._answered)

    def _answered(self, _: Any) -> None:
        beats, self._beats, self._heard = self._beats, [], True
        for beat in beats:
            self._types.remove_pending_request(beat)

    def parameters(self, *prefixes: str) -> dict[str, Any]:
        """Those with a value, under these prefixes. Raises TimeoutError if move_group does not answer."""
        names = _call(self._list, prefixes=list(prefixes), depth=ListParameters.Request.DEPTH_RECURSIVE).result.names
        # Asking for one that is declared but unset would empty the whole reply.
        types = _call(self._types, names=names).types
        names = [name for name, kind in zip(names, types, strict=True) if kind != ParameterType.PARAMETER_NOT_SET]
        values = map(parameter_value_to_python, _call(self._get, names=names).values)
        return dict(zip(names, values, strict=True))
