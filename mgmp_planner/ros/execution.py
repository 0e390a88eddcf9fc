"""Plans and executes a goal, repairing its route whenever the scene blocks it; or executes a given trajectory."""

import logging
import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import ErrorCode, InputError, MgmpError, PlanningError, context
from ..messages.request import RESTING_SPEED
from ..pipeline import Response
from ..problem.budget import Budget
from ..problem.request import Request, Seed, joint_goal
from ..scene.scene import Scene
from ..trajectory.certify import objection
from ..trajectory.stopping import leg
from ..trajectory.trajectory import Trajectory
from .controller_list import Controller
from .controllers import Controllers
from .planning import Inquiry, Planning
from .points import read_points
from .scene_monitor import PATIENCE, Known
from .scheduler import Job
from .supervision import Supervision, offsets

MOST_REPAIRS = 10
_REPAIRABLE = (ErrorCode.MOTION_PLAN_INVALIDATED_BY_ENVIRONMENT_CHANGE, ErrorCode.SENSOR_INFO_STALE)
_log = logging.getLogger(__name__)


@dataclass
class Execution:
    """One goal's run, on a thread of its own. `submit` queues planning like any other request's."""

    planning: Planning
    controllers: Controllers
    submit: Callable[[Inquiry, Callable[[Inquiry], Response], Callable[[Response], None]], Job]
    announce: Callable[[str], None]  # the action's feedback
    stop_asked: threading.Event = field(default_factory=threading.Event)
    job: Job | None = None
    first: Response | None = None
    followed: list[Trajectory | None] = field(default_factory=list)

    @property
    def executed(self) -> Trajectory | None:
        """All that the controllers followed, without the pauses. None if it is not known."""
        parts = [part for part in self.followed if part]
        if not parts or len(parts) < len(self.followed):
            return None
        ends = np.cumsum([0, *(part.nanoseconds[-1] + 10**6 for part in parts)])
        times = np.concatenate([part.nanoseconds + end for part, end in zip(parts, ends, strict=False)])
        return Trajectory(parts[0].joints, times, np.concatenate([part.knots for part in parts]))

    def _measured(self, scene: Scene, joints: tuple[str, ...]) -> dict[str, float]:
        """Every arm must be reporting, as the others are obstacles to the one that moves."""
        states, known = self.planning.joint_states, scene.robot.default_positions
        readings = states.latest()
        driven = [name for controller in self.controllers.listed for name in controller.joints if name in known]
        needed = [*joints, *driven, *(name for name in readings if name in known)]
        if fault := states.fault(readings, needed, self.planning.options.value.joint_state_timeout):
            raise PlanningError(f"the robot's state is stale: {fault}", ErrorCode.ROBOT_STATE_STALE)
        return {name: readings[name].position for name in needed}

    def _require_start(self, scene: Scene, joints: tuple[str, ...], wrapping: bool) -> None:
        measured, readings = self._measured(scene, joints), self.planning.joint_states.latest()
        differences = np.array([scene.positions[name] - value for name, value in measured.items()])
        errors = offsets(scene, list(measured), differences) if wrapping else np.abs(differences)
        if errors.max() > self.planning.options.value.start_tolerance:
            name = list(measured)[errors.argmax()]
            message = f"the start has {name} at {scene.positions[name]:.4f}, but it is measured at {measured[name]:.4f}"
            raise PlanningError(message, ErrorCode.START_STATE_INVALID)
        for name in joints:
            if abs(speed := readings[name].velocity) > RESTING_SPEED:
                raise PlanningError(f"{name} is already moving, at {speed:.3g}", ErrorCode.START_STATE_INVALID)

    def _team(self, scene: Scene, joints: tuple[str, ...], names: list[str]) -> tuple[Controller, ...]:
        team = self.controllers.team(joints, names)
        for controller in team:
            with context(f"controller {controller.name}"):
                self._measured(scene, tuple(scene.robot.joint(name).name for name in controller.joints))
        return team

    def _supervision(
        self, inquiry: Inquiry, trajectory: Trajectory, seen: Known, lay_over: Callable[[Known], Scene]
    ) -> Supervision:
        assert inquiry.problem is not None
        planning, scenes = self.planning, [(seen, inquiry.problem[0])]

        def look() -> Scene:
            if self.stop_asked.is_set():
                raise PlanningError("cancelled", ErrorCode.PREEMPTED)
            if fault := planning.fault or planning.monitor.fault:
                raise PlanningError(f"the planning scene is stale: {fault}", ErrorCode.SENSOR_INFO_STALE)
            if (known := planning.monitor.last) is not scenes[0][0]:
                scenes[0] = known, lay_over(known)
            return scenes[0][1].with_positions(self._measured(known.scene, trajectory.joints))

        options = planning.options.value
        return Supervision(inquiry.problem, inquiry.settings, trajectory, look, planning.joint_states, options)

    def _run(self, supervision: Supervision, team: tuple[Controller, ...]) -> MgmpError | None:
        self.announce("MONITOR")
        try:
            return supervision.run(self.controllers, team)
        finally:
            self.followed += [supervision.followed] if supervision.sent else []

    def plan_and_execute(self, inquiry: Inquiry, options: Any) -> str:
        """Returns once the arm is at the goal, with what happened. Otherwise raises MgmpError."""
        planning, seen, seeds, why = self.planning, list[Known](), list[Seed](), ""
        start_readings = planning.joint_states.latest()  # frames that the request's diff names are resolved once
        repairs = options.replan_attempts if options.replan and options.replan_attempts > 0 else MOST_REPAIRS

        def laid_over(known: Known) -> tuple[Scene, Request]:
            scene, request = planning.laid_over(known, inquiry, start_readings)
            return scene.changed(attached={**known.scene.attached, **scene.attached}), request  # it still holds them

        def solve(inquiry: Inquiry) -> Response:
            seen[:] = [planning.followed_scene(inquiry.budget)]
            scene, request = laid_over(seen[0])
            joints = scene.robot.group(request.group).joints
            if self.first is None:
                self._require_start(scene, joints, wrapping=True)
            scene = scene.with_positions(self._measured(scene, joints))
            inquiry.problem = scene, replace(request, seeds=seeds or request.seeds)
            return planning.solve(inquiry)

        for repair in range(repairs + 1):
            self.announce("PLANNING")
            response = self._planned(inquiry, solve)
            self.first = response if self.first is None else self.first
            if not (trajectory := response.trajectory) or not inquiry.problem:
                raise self._unplanned(response, why)
            team = self._team(inquiry.problem[0], trajectory.joints, [])
            supervision = self._supervision(inquiry, trajectory, seen[0], lambda known: laid_over(known)[0])
            if (reason := self._run(supervision, team)) is None:
                return f"{self.first.message} and executed" + (f", with {repair} repairs ({why})" if repair else "")
            if reason.code not in _REPAIRABLE:
                raise reason
            why, seeds[:] = str(reason), [Seed(trajectory.joints, supervision.rest_of_route)]
            _log.warning("the arm has stopped to repair its route: %s", why)
            if options.replan and options.replan_delay > 0:
                self.stop_asked.wait(min(options.replan_delay, threading.TIMEOUT_MAX))
            inquiry = inquiry.again(time.monotonic())
        raise PlanningError(f"the arm has stopped after {repairs} repairs of its route: {why}", _REPAIRABLE[0])

    def _planned(self, inquiry: Inquiry, solve: Callable[[Inquiry], Response]) -> Response:
        replies: queue.SimpleQueue[Response] = queue.SimpleQueue()
        self.job = self.submit(inquiry, solve, replies.put)
        if self.stop_asked.is_set():
            inquiry.budget.cancel()
        return replies.get()

    @staticmethod
    def _unplanned(response: Response, why: str) -> MgmpError:
        if not why or response.code == ErrorCode.PREEMPTED:
            return MgmpError(response.message, response.code)
        code = response.code if response.code in (*_REPAIRABLE, ErrorCode.ROBOT_STATE_STALE) else _REPAIRABLE[0]
        return MgmpError(f"the arm has stopped ({why}), and its route cannot be repaired: {response.message}", code)

    def execute(self, goal: Any, inquiry: Inquiry) -> str:
        """An ExecuteTrajectory goal. Its trajectory is certified here, against the scene as it is now."""
        message, robot = goal.trajectory.joint_trajectory, self.planning.description.robot
        if (
            goal.trajectory.multi_dof_joint_trajectory.points
            or message.header.stamp.sec
            or message.header.stamp.nanosec
        ):
            raise InputError("a trajectory with a start time, or with multi-DOF points, is not supported")
        group = robot.group_with(message.joint_names)
        joints = group.joints
        times, knots = read_points(message, joints)
        if knots.shape[1] < 3 or len(knots) < 2:
            raise InputError("the trajectory needs two or more points, with velocities and accelerations")
        trajectory, known = Trajectory(joints, times, knots), self.planning.followed_scene(Budget(PATIENCE))
        start, end = (dict(zip(joints, knots[i, 0].tolist(), strict=True)) for i in (0, -1))
        measured = self._measured(known.scene, joints)
        scene, request = known.scene.with_positions(measured | start), Request(group.name, joint_goal(end))
        self._require_start(scene, joints, wrapping=False)
        problem = leg(scene, request, inquiry.settings, trajectory)
        if error := objection(problem, trajectory):
            raise error
        if not problem.proves(np.array([[measured[name] for name in joints], knots[0, 0]])):
            raise PlanningError("the step from the measured state to the start is blocked", _REPAIRABLE[0])
        inquiry.problem, team = (scene, request), self._team(scene, joints, list(goal.controller_names))
        if reason := self._run(self._supervision(inquiry, trajectory, known, lambda known: known.scene), team):
            raise MgmpError(f"the arm has stopped: {reason}", reason.code)
        return "executed"
