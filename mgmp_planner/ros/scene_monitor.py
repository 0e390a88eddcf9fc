"""Follows move_group's planning scene, and knows when its copy cannot be trusted."""

import logging
import math
import threading
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from moveit_msgs.msg import AttachedCollisionObject, CollisionObject, PlanningScene
from moveit_msgs.srv import GetPlanningScene
from rclpy.node import Node

from ..deadline import heeding
from ..errors import ErrorCode, InputError, PlanningError
from ..messages.objects import apply_attached_object, apply_collision_objects
from ..messages.scene import apply_scene
from ..problem.budget import Budget
from ..robot.model import Robot
from ..scene.objects import OCTOMAP
from ..scene.scene import Scene
from .in_place import deserialised, receive_in_place
from .inbox import Inbox, Letter
from .move_group import MoveGroupNode
from .options import Options
from .process import in_background

POLL_SECONDS = 0.02
HOLD_BACK = 0.6  # move_group pauses after publishing, for up to half a second, and keeps changes to itself meanwhile
IN_FLIGHT = 0.005  # a change may be published a little after the call that made it is answered
MATCHING = 1.0  # seconds after a move_group appears in which it may not know of this node's subscription
FEW_OBJECTS, FEW_TRIANGLES = 200, 20_000  # a scene of no more is fetched for every request
SMALL_FETCH = 0.05  # seconds that a request waits for that; move_group does not answer while it plans
PATIENCE = 2.0  # seconds that a request waits for a scene that is not there
REFETCH_SECONDS, FETCH_TIMEOUT = 0.5, 10.0
_log = logging.getLogger(__name__)


class Known(NamedTuple):
    scene: Scene
    placed: frozenset[str] = frozenset()  # the joints whose positions were given, and are not just defaults


@dataclass
class _Fetch:
    future: Any
    began: float
    diffs: list[Any] = field(default_factory=list)  # received since, and perhaps newer than the reply


def with_message(known: Known, message: Any) -> Known:
    base = known if message.is_diff else Known(Scene(known.scene.robot))
    return Known(apply_scene(base.scene, message), base.placed.union(message.robot_state.joint_state.name))


def _is_small(scene: Scene) -> bool:
    if len(scene.objects) > FEW_OBJECTS or OCTOMAP in scene.objects:
        return False
    bodies = [*scene.objects.values(), *(held.body for held in scene.attached.values())]
    return sum(len(getattr(shape, "faces", ())) for body in bodies for shape, _ in body.shapes) <= FEW_TRIANGLES


class SceneMonitor:
    """Until a move_group appears, the node takes scene changes from the topics that move_group would listen to."""

    def __init__(self, node: Node, options: Options, move_group: MoveGroupNode | None, robot: Robot) -> None:
        def inbox(kind: Any, topic: str) -> Inbox:
            return Inbox(node, kind, options.beside_move_group(topic), 1000)

        self._move_group = move_group
        self._direct = [
            inbox(PlanningScene, "planning_scene"),
            inbox(CollisionObject, "collision_object"),
            inbox(AttachedCollisionObject, "attached_collision_object"),
        ]
        self._monitored = inbox(PlanningScene, "monitored_planning_scene") if move_group else None
        receive_in_place(GetPlanningScene.Response)
        self._client = node.create_client(GetPlanningScene, options.beside_move_group("get_planning_scene"))
        self._lock, self._replied = threading.Condition(), threading.Event()
        self._fetch: _Fetch | None = None
        self._publishers, self._number, self._following = 0, 0, False
        self._heard = self._asked = self._snapshot_asked = self._matched = -math.inf
        self.arrivals = 0  # how often a move_group has appeared
        self.reset(robot)
        in_background(self._poll)

    def reset(self, robot: Robot) -> None:
        with self._lock:
            self._known = self._snapshot = Known(Scene(robot))
            self._fault = ""
            if self._monitored:
                self._distrust(f"no whole scene has come from {self._monitored.topic} or {self._direct[0].topic}")

    @property
    def fault(self) -> str:
        """Why the scene cannot be planned on, or nothing."""
        if self._move_group and self._following and self._move_group.silent:
            return f"{self._move_group.name} has stopped answering, so its scene may have changed"
        return self._fault

    @property
    def last(self) -> Known:
        return self._known

    def current(self, budget: Budget) -> Known:
        """With every change that was made before the budget began. Raises PlanningError if that cannot be had."""
        since = budget.began
        with self._lock, heeding(Budget()):  # one request's deadline must not cut short a change that all need
            self._update()
            small = _is_small(self._known.scene)
            settled = self._settled(budget, SMALL_FETCH if small else IN_FLIGHT)
            while True:
                now = time.monotonic()
                if not self.fault and self._snapshot_asked >= since:
                    return self._snapshot
                if not self.fault and now >= settled:
                    return self._known
                if budget.cancelled:
                    budget.check("waiting for the scene")
                if budget.remaining <= 0 or now > since + PATIENCE:
                    why = self.fault or "move_group did not confirm it in the time allowed"
                    raise PlanningError(f"the planning scene is stale: {why}", ErrorCode.SENSOR_INFO_STALE)
                if not self.fault and (small or not self._dependable(now)):
                    self._ask()
                self._lock.wait(min(POLL_SECONDS, budget.remaining, settled - now if settled > now else math.inf))
                self._update()

    def _dependable(self, now: float) -> bool:
        """Whether move_group would have published any change by now, and this node would have got it."""
        return now >= self._heard + HOLD_BACK and self._snapshot_asked >= self._matched

    def _settled(self, budget: Budget, patience: float) -> float:
        """When the followed scene may be used although no snapshot has confirmed it."""
        if not self._client.service_is_ready():
            return budget.began
        if self._snapshot_asked < self._matched:
            return math.inf
        return max(self._heard + HOLD_BACK, budget.began + min(patience, (budget.deadline - budget.began) / 4))

    def _poll(self) -> None:
        while True:
            with self._lock:
                self._update()
                self._lock.notify_all()
            self._replied.wait(POLL_SECONDS)
            self._replied.clear()

    def _distrust(self, why: str) -> None:
        """A reply that is on its way may be from before the fault."""
        if why != self._fault and self._following:
            _log.warning("the planning scene is stale: %s", why)
        self._fault, self._snapshot_asked = why, -math.inf
        if self._fetch:
            self._client.remove_pending_request(self._fetch.future)
            self._fetch = None

    def _ask(self) -> None:
        if not self._fetch and self._publishers and self._client.service_is_ready():
            self._asked = time.monotonic()
            self._fetch = _Fetch(self._client.call_async(GetPlanningScene.Request()), self._asked)
            self._fetch.future.add_done_callback(lambda _: self._replied.set())

    def _update(self) -> None:
        try:
            if self._monitored:
                self._follow(self._monitored)
            letters = [(letter, inbox.kind) for inbox in self._direct for letter in inbox.take()]
            for letter, kind in () if self._following else sorted(letters, key=lambda entry: entry[0].arrived):
                self._apply(deserialised(letter.data, kind), kind)
        except Exception as error:
            _log.exception("the scene could not be updated")
            self._distrust(f"updating it raised {error!r}")

    def _follow(self, inbox: Inbox) -> None:
        letters, publishers = inbox.take(), inbox.publishers  # in this order, so that a newcomer's letters follow it
        if publishers > self._publishers:
            self._distrust(f"{inbox.topic} has a new publisher, whose whole scene has not come yet")
            self.arrivals, self._number, self._following = self.arrivals + 1, 0, True
            self._asked, self._matched = -math.inf, time.monotonic() + MATCHING
        for letter in letters:
            self._receive(letter)
        if self._publishers and not publishers:
            self._distrust(f"move_group has gone: nothing publishes {inbox.topic}")
        self._publishers, now = publishers, time.monotonic()
        if self._fetch and self._fetch.future.done():
            self._adopt(self._fetch)
        elif self._fetch and now > self._fetch.began + FETCH_TIMEOUT:
            self._distrust(f"{self._client.service_name} does not answer")
        if (self._fault or self._snapshot_asked < self._matched < now) and now > self._asked + REFETCH_SECONDS:
            self._ask()

    def _receive(self, letter: Letter) -> None:
        if letter.number and self._number and letter.number > self._number + 1:
            self._distrust("some of its changes were lost on the way")
        self._number, self._heard = letter.number or 0, letter.arrived
        message = deserialised(letter.data, PlanningScene)
        if self._fetch:
            self._fetch.diffs.append(message)
        self._apply(message, PlanningScene)

    def _adopt(self, fetch: _Fetch) -> None:
        self._fetch = None
        self._apply(fetch.future.result().scene, PlanningScene)
        if not self._fault:
            self._snapshot, self._snapshot_asked = self._known, fetch.began
            for message in fetch.diffs:
                self._apply(message, PlanningScene)

    def _apply(self, message: Any, kind: Any) -> None:
        """Only a whole scene mends a faulty one."""
        known = self._known
        if self._fault and (kind is not PlanningScene or message.is_diff):
            return
        try:
            if kind is PlanningScene:
                known = with_message(known, message)
            elif kind is CollisionObject:
                known = known._replace(scene=apply_collision_objects(known.scene, [message]))
            else:
                known = known._replace(scene=apply_attached_object(known.scene, message))
        except InputError as error:
            self._distrust(f"a change could not be applied, and no whole scene has come since: {error}")
        else:
            self._known, self._fault = known, ""
