"""`baxter_streamer`: FollowJointTrajectory for a real Baxter, whose ROS 2 bridge takes only a stream of positions."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory
from rclpy.node import Node
from std_msgs.msg import Float64

from ..arrays import Array
from ..errors import InputError
from ..messages.response import time_message
from .baxter_goals import JOINTS, Course, Limits, Refusal, read_goal
from .calls import wait_until
from .convert import filled
from .diagnostics import ERROR, WARN, Status, publish_diagnostics, status
from .joint_states import JointStates
from .parameters import Declared, refuse_misspelt
from .process import run_node
from .servers import Action, Goal

PERIOD, OPENING_SECONDS = 0.01, 0.5
FEEDBACK_TICKS, HOLD_TICKS = 5, 20
USUAL_SPEED_RATIO = 0.3  # Baxter's own default; a ratio outlasts the program that set it
_POSITION_MODE = 1  # the bridge would pass raw positions on as speeds
_Result = FollowJointTrajectory.Result
_log = logging.getLogger(__name__)


@dataclass
class _Run:
    goal: Goal
    course: Course
    ticks: int = 0


class Limb:
    """Silent unless it is following a goal or has just been told to hold, so other programs can drive the arm."""

    def __init__(self, node: Node, side: str, command_type: Any, joint_states: JointStates) -> None:
        self.side, self.joints, self.fault = side, tuple(f"{side}_{name}" for name in JOINTS), ""
        self.run: _Run | None = None
        self.holding, self._command = 0, np.zeros(len(JOINTS))
        self._joint_states, self._command_type = joint_states, command_type
        self._commands = node.create_publisher(command_type, f"/robot/limb/{side}/joint_command", 1)
        self._speed_ratio = node.create_publisher(Float64, f"/robot/limb/{side}/set_speed_ratio", 1)

    def measured(self, limits: Limits) -> Array:
        readings = self._joint_states.latest()
        if fault := self._joint_states.fault(readings, self.joints, limits.joint_state_timeout):
            raise Refusal(f"the joint states are stale: {fault}", _Result.PATH_TOLERANCE_VIOLATED)
        return np.array([readings[name].position for name in self.joints])

    def begin(self, goal: Goal, limits: Limits, now: int) -> None:
        """A goal that is refused leaves the running one alone."""
        try:
            if not self._commands.get_subscription_count():
                raise Refusal(f"nothing listens to {self._commands.topic_name}; is the bridge running?")
            measured = self.measured(limits)
            present = self.run.course.at(now)[0] if self.run else measured
            course = self._course(goal, present, limits, now)
        except Refusal as refusal:
            _log.warning("refused a goal for the %s arm: %s", self.side, refusal)
            goal.end(_Result(error_code=refusal.result, error_string=str(refusal)), False)
            return
        if self.run:
            self.run.goal.end(_Result(error_code=_Result.INVALID_GOAL, error_string="a newer goal replaced it"), False)
        self.run, self._command, self.fault = _Run(goal, course), present, ""

    def _course(self, goal: Goal, present: Array, limits: Limits, now: int) -> Course:
        """If Baxter cannot be told another speed ratio, a faster motion would lag and leave its certified curve."""
        course = read_goal(goal.request, self.joints, present, limits, now)
        if topic := self.closed_topic:
            try:
                read_goal(goal.request, self.joints, present, replace(limits, speed_ratio=USUAL_SPEED_RATIO), now)
            except Refusal as refusal:
                raise Refusal(f"{refusal}, as the bridge does not pass {topic} on; start it with -s") from refusal
        return course

    @property
    def closed_topic(self) -> str:
        return "" if self._speed_ratio.get_subscription_count() else self._speed_ratio.topic_name

    def end(self, limits: Limits, code: int, text: str, arrived: bool = False) -> None:
        """Short of the goal it holds where the arm is, or where it was last sent if that is not known."""
        if run := self.run:
            if not arrived:
                with suppress(Refusal):
                    self._command = self.measured(limits)
            self.run, self.holding, self.fault = None, HOLD_TICKS, text if code else ""
            self._publish()
            run.goal.end(_Result(error_code=code, error_string=text), arrived)

    def tick(self, limits: Limits, now: int) -> None:
        """Raises Refusal if the arm cannot go on."""
        if (run := self.run) is None:
            if self.holding:
                self.holding -= 1
                self._publish()
                if not self.holding:
                    self._speed_ratio.publish(Float64(data=USUAL_SPEED_RATIO))
        elif run.goal.cancelled:
            self.end(limits, _Result.SUCCESSFUL, "cancelled")
        else:
            measured, (positions, velocities) = self.measured(limits), run.course.at(now)
            arrived = run.course.judge(self.joints, np.abs(positions - measured), now)
            if not run.ticks % FEEDBACK_TICKS:
                self._speed_ratio.publish(Float64(data=limits.speed_ratio))
                self._report(run.goal, now, positions, velocities, measured)
            self._command, run.ticks = positions, run.ticks + 1
            if arrived:
                self.end(limits, _Result.SUCCESSFUL, "", arrived=True)
            else:
                self._publish()

    def _publish(self) -> None:
        command = self._command_type(mode=_POSITION_MODE, names=list(self.joints), command=self._command.tolist())
        self._commands.publish(command)

    def _report(self, goal: Goal, now: int, positions: Array, velocities: Array, measured: Array) -> None:
        report = {
            "header": {"stamp": time_message(now)},
            "joint_names": list(self.joints),
            "desired": {"positions": positions.tolist(), "velocities": velocities.tolist()},
            "actual": {"positions": measured.tolist()},
            "error": {"positions": (positions - measured).tolist()},
        }
        goal.feedback(filled(FollowJointTrajectory.Feedback(), report))


class Streamer:
    """One loop and one clock drive both arms, and a fault in either stops both."""

    def __init__(self, node: Node) -> None:
        try:
            from baxter_core_msgs.msg import JointCommand
        except ImportError as error:
            raise InputError("baxter_core_msgs is missing; build and source baxter_common_ros2") from error
        self._clock, self._limits, self._lock = node.get_clock(), Declared(node, Limits()), threading.Lock()
        refuse_misspelt(node)
        joint_states, self._closing = JointStates(node, "/robot/joint_states"), False
        self._limbs = [Limb(node, side, JointCommand, joint_states) for side in ("left", "right")]
        self._actions = [self._serve(node, limb) for limb in self._limbs]
        self._open_topics(node)
        publish_diagnostics(node, self._statuses)

    def _open_topics(self, node: Node) -> None:
        """By itself, the bridge passes on only those topics that a ROS 1 node publishes too."""
        try:
            from baxter_bridge.srv import Open
        except ImportError:  # the bridge runs on another machine
            return
        client = node.create_client(Open, "/robot/bridge_open")

        def ask() -> None:
            for limb in self._limbs:
                if (topic := limb.closed_topic) and client.service_is_ready():
                    client.remove_pending_request(client.call_async(Open.Request(topic=topic)))

        node.create_timer(OPENING_SECONDS, ask)

    def _serve(self, node: Node, limb: Limb) -> Action:
        def begin(goal: Goal) -> None:
            with self._lock:
                limb.begin(goal, self._limits.value, self._clock.now().nanoseconds)

        name = f"{limb.side}_arm_controller/follow_joint_trajectory"
        return Action(node, FollowJointTrajectory, name, begin, lambda _: not self._closing)

    def _statuses(self) -> Iterator[Status]:
        for limb in self._limbs:
            try:
                limb.measured(self._limits.value)
                yield status(f"{limb.side} arm", limb.fault, WARN, "moving" if limb.run else "idle")
            except Refusal as refusal:
                yield status(f"{limb.side} arm", str(refusal), ERROR)

    def run(self) -> None:
        due = time.monotonic()
        while True:
            with self._lock:
                self._tick(self._limits.value, self._clock.now().nanoseconds)
            due = max(due + PERIOD, time.monotonic())
            time.sleep(max(due - time.monotonic(), 0.0))

    def _tick(self, limits: Limits, now: int) -> None:
        for limb in self._limbs:
            try:
                limb.tick(limits, now)
            except Refusal as refusal:
                _log.error("the %s arm is holding still: %s", limb.side, refusal)
                for each in self._limbs:
                    prefix = "" if each is limb else f"the {limb.side} arm stopped: "
                    each.end(limits, refusal.result, f"{prefix}{refusal}")

    def close(self) -> None:
        self._closing = True
        with self._lock:
            for limb in self._limbs:
                limb.end(self._limits.value, _Result.INVALID_GOAL, "the streamer shut down")
        wait_until(lambda: not any(limb.holding for limb in self._limbs), 1.0)


def main() -> None:
    run_node("baxter_streamer", Streamer)


if __name__ == "__main__":
    main()
