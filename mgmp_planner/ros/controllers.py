"""Sends a trajectory to FollowJointTrajectory controllers, and follows what they make of it."""

import time
from collections.abc import Mapping, Sequence

import numpy as np
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from rclpy.node import Node

from ..errors import ErrorCode, InputError, PlanningError, unknown
from ..messages.response import time_message, trajectory_message
from ..trajectory.trajectory import Trajectory
from .calls import Errand, wait_until
from .controller_list import Controller, choose_controllers
from .convert import filled, nanoseconds

LEAD = 0.25  # seconds ahead of a common start, in which each controller has to accept
ANSWER_SECONDS = 2.0
_SUCCEEDED = 4  # of action_msgs/GoalStatus
_RESULTS = {
    -1: "invalid goal",
    -2: "invalid joints",
    -3: "old time stamp",
    -4: "path tolerance violated",
    -5: "goal tolerance violated",
}


class Controllers:
    def __init__(self, node: Node) -> None:
        self.node, self.listed = node, list[Controller]()
        self.clients: dict[str, ActionClient] = {}

    def use(self, listed: list[Controller]) -> None:
        """Clients are made now, so that their servers have been found by the time they are needed."""
        for controller in listed:
            if controller.action not in self.clients:
                try:
                    self.clients[controller.action] = ActionClient(self.node, FollowJointTrajectory, controller.action)
                except ValueError as error:
                    raise InputError(f"controller {controller.name!r} has an unusable action name: {error}") from error
        self.listed = listed

    def is_up(self, controller: Controller) -> bool:
        return self.clients[controller.action].server_is_ready()

    def team(self, joints: Sequence[str], names: Sequence[str] = ()) -> tuple[Controller, ...]:
        """Running controllers for these joints, from among those named if any are."""
        known = {controller.name: controller for controller in self.listed}
        for name in set(names) - known.keys():
            raise unknown("controller", name, known, ErrorCode.CONTROL_FAILED)
        allowed = [known[name] for name in names or known]
        wait_until(lambda: all(map(self.is_up, choose_controllers(allowed, joints, self.is_up))), 0.5, 0.05)
        team = choose_controllers(allowed, joints, self.is_up)
        for controller in team:
            if not self.is_up(controller):
                action = self.node.resolve_topic_name(controller.action)
                message = f"controller {controller.name} is not running: nothing serves {action}"
                raise PlanningError(message, ErrorCode.CONTROL_FAILED)
        return team


def _share(trajectory: Trajectory, joints: tuple[str, ...], positions: Mapping[str, float]) -> Trajectory:
    """One controller's part. Those of its joints that the motion leaves out stay where they are."""
    knots = np.zeros((len(trajectory.knots), 3, len(joints)))
    for column, name in enumerate(joints):
        if name in trajectory.joints:
            knots[:, :, column] = trajectory.knots[:, :, trajectory.joints.index(name)]
        else:
            knots[:, 0, column] = positions[name]
    return Trajectory(joints, trajectory.nanoseconds, knots)


class Motion:
    """A lone controller starts on receipt, whatever its clock says. Several start together, just after `clock`."""

    def __init__(
        self,
        controllers: Controllers,
        team: tuple[Controller, ...],
        trajectory: Trajectory,
        positions: Mapping[str, float],
        clock: int,
    ) -> None:
        self._controllers, self._team, self._positions = controllers, team, positions
        self._origin: int | None = None  # when the controllers' own clock says that it began, once it is replaced
        self.halted, self._reached, self._replaced = False, 0.0, list[Errand]()
        together = len(team) > 1
        self._send(trajectory, clock + round(LEAD * 1e9) if together else 0, LEAD if together else ANSWER_SECONDS)

    def _send(self, trajectory: Trajectory, stamp: int, patience: float) -> None:
        self.trajectory, self._answer_by = trajectory, time.monotonic() + patience
        goals = [
            trajectory_message(_share(trajectory, controller.joints, self._positions))
            | {"header": {"stamp": time_message(stamp)}}
            for controller in self._team
        ]
        self._errands = [
            Errand(
                self._controllers.node,
                self._controllers.clients[controller.action],
                filled(FollowJointTrajectory.Goal(), {"trajectory": goal}),
            )
            for controller, goal in zip(self._team, goals, strict=True)
        ]

    def replace(self, trajectory: Trajectory, origin: int) -> None:
        """With one that is the same so far. It is stamped with the first one's start, so the join is seamless."""
        self._replaced, self._origin = [*self._replaced, *self._errands], origin
        self._send(trajectory, origin, ANSWER_SECONDS)

    def halt(self) -> None:
        """The controllers hold the arm where it is, in whatever way they do."""
        self.halted = True
        errands = [*self._errands, *self._replaced]
        for errand in errands:
            errand.cancel()
        wait_until(lambda: all(errand.ended.is_set() for errand in errands), 0.5)

    @property
    def done(self) -> bool:
        return self.halted or all(errand.ended.is_set() for errand in self._errands)

    def check(self) -> None:
        for controller, errand in zip(self._team, self._errands, strict=True) if not self.halted else ():
            if errand.accepted is False:
                fault = "rejected the trajectory; is it active, and are its joints the ones listed for it?"
            elif errand.accepted is None and time.monotonic() > self._answer_by:
                fault = "did not accept the trajectory in time"
            elif not errand.ended.is_set():
                fault = "" if self._controllers.is_up(controller) else "has gone"
            elif errand.status != _SUCCEEDED or errand.result.error_code:
                reason = errand.result.error_string or _RESULTS.get(errand.result.error_code, "it was cancelled")
                fault = f"gave up: {reason}"
            else:
                fault = ""
            if fault:
                raise PlanningError(f"controller {controller.name} {fault}", ErrorCode.CONTROL_FAILED)

    @property
    def reached(self) -> float:
        """Seconds of the trajectory that are certainly behind the controllers."""
        self.whereabouts()
        return self._reached

    def whereabouts(self) -> tuple[float, int] | None:
        """The seconds reached by now, and the start by the controllers' clock. None until all of them have reported.

        It is found from the state that they say they want, since their reports of time differ between releases.
        """
        reports = [errand.feedback for errand in self._errands if errand.feedback]
        if len(reports) < len(self._team):
            return None
        report, heard = max(reports, key=lambda entry: sum(map(abs, entry[0].desired.velocities)))
        if (seconds := _locate(self.trajectory, report.joint_names, report.desired)) is None:
            return None
        self._reached, stamp = seconds, nanoseconds(report.header.stamp)
        if not stamp:
            return None
        age = (self._controllers.node.get_clock().now().nanoseconds - stamp) * 1e-9
        since = time.monotonic() - heard
        return seconds + (age if since < age < since + 0.5 else since), self._origin or stamp - round(seconds * 1e9)


def _locate(trajectory: Trajectory, joints: Sequence[str], point: object) -> float | None:
    """When the trajectory passes through this JointTrajectoryPoint, if it does."""
    positions, velocities = (
        dict(zip(joints, getattr(point, key), strict=False)) for key in ("positions", "velocities")
    )
    names = [name for name in trajectory.joints if name in positions]
    if not names:
        return None
    columns = [trajectory.joints.index(name) for name in names]
    times = np.linspace(trajectory.times[0], trajectory.duration, 4 * len(trajectory.knots))
    for _ in range(3):
        misses = np.square(trajectory.at(times)[:, columns] - [positions[name] for name in names]).sum(axis=1)
        costs = misses
        if len(velocities) == len(positions):  # tells the way out from the way back
            speeds = trajectory.at(times, 1)[:, columns] - [velocities[name] for name in names]
            costs = misses + 1e-3 * np.square(speeds).sum(axis=1)
        best = int(costs.argmin())
        found, times = (
            float(times[best]),
            np.linspace(times[max(best - 1, 0)], times[min(best + 1, len(times) - 1)], 33),
        )
    return found if misses[best] < 0.01**2 else None
