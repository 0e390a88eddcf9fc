"""Reads a FollowJointTrajectory goal for one of Baxter's arms, and judges how well the arm follows it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory
from scipy.interpolate import BPoly

from ..arrays import Array
from ..errors import InputError, MgmpError
from ..settings import option
from .convert import nanoseconds
from .points import read_points

JOINTS = ("s0", "s1", "e0", "e1", "w0", "w1", "w2")
TOP_SPEEDS = np.array([1.5, 1.5, 1.5, 1.5, 4.0, 4.0, 4.0])  # of the vendor's URDF
_Result = FollowJointTrajectory.Result


@dataclass(frozen=True)
class Limits:
    """The streamer's parameters."""

    speed_ratio: float = option(0.6, "The share of Baxter's top speeds that it may use during a motion.", 0.05, 1.0)
    start_tolerance: float = option(0.03, "How far from the arm a trajectory may begin.", 0.001, 0.2)
    path_tolerance: float = option(0.2, "How far a joint may lag, unless the goal says.", 0.001, 1.0)
    goal_tolerance: float = option(0.02, "How far from the end a joint may rest, unless the goal says.", 0.001, 1.0)
    goal_time: float = option(1.0, "Seconds allowed for settling, unless the goal says.", 0.0, 60.0)
    joint_state_timeout: float = option(0.2, "Seconds without joint states after which the arms hold.", 0.02, 5.0)


class Refusal(MgmpError):
    """`result` is one of FollowJointTrajectory's error codes."""

    def __init__(self, message: str, result: int = _Result.INVALID_GOAL) -> None:
        super().__init__(message)
        self.result = result


@dataclass(frozen=True)
class Course:
    curve: BPoly
    origin: int  # nanoseconds, by the node's clock
    path_tolerances: Array
    goal_tolerances: Array
    goal_time: float

    def at(self, now: int) -> tuple[Array, Array]:
        """Positions and velocities. Before and after the motion it rests."""
        seconds, (first, last) = (now - self.origin) * 1e-9, self.curve.x[[0, -1]]
        within = min(max(seconds, first), last)
        return self.curve(within), self.curve(within, 1) * (seconds == within)

    def judge(self, joints: tuple[str, ...], errors: Array, now: int) -> bool:
        """True once the arm has arrived. Raises Refusal if it lags too far or settles too late."""
        overtime = (now - self.origin) * 1e-9 - self.curve.x[-1]
        if overtime >= 0 and (errors <= self.goal_tolerances).all():
            return True
        if (excess := errors - self.path_tolerances).max() > 0:
            message = f"{joints[excess.argmax()]} is {errors[excess.argmax()]:.3f} rad from where it should be"
            raise Refusal(message, _Result.PATH_TOLERANCE_VIOLATED)
        if overtime > self.goal_time:
            worst = (errors - self.goal_tolerances).argmax()
            raise Refusal(
                f"{joints[worst]} rests {errors[worst]:.3f} rad from the goal", _Result.GOAL_TOLERANCE_VIOLATED
            )
        return False


def _curve(seconds: Array, knots: Array) -> BPoly:
    """Linear, cubic or quintic, as joint_trajectory_controller would draw it.

    BPoly.from_derivatives would hold up the stream for longer than a tick.
    """
    order, spans = knots.shape[1], np.diff(seconds)[:, None]
    degree, sides = 2 * order - 1, []
    for ends, sign in ((knots[:-1], 1), (knots[1:], -1)):
        controls = [ends[:, 0]]
        if order > 1:
            controls.append(ends[:, 0] + sign * spans * ends[:, 1] / degree)
        if order > 2:
            controls.append(2 * controls[1] - ends[:, 0] + spans**2 * ends[:, 2] / (degree * (degree - 1)))
        sides += controls[::sign]
    return BPoly(np.array(sides), seconds)


def _tolerances(entries: Any, joints: tuple[str, ...], default: float) -> Array:
    """Zero asks for the default, and a negative value for none."""
    tolerances = np.full(len(joints), default)
    for entry in entries:
        if entry.name not in joints:
            raise Refusal(f"a tolerance is given for the unknown joint {entry.name!r}", _Result.INVALID_JOINTS)
        if entry.velocity > 0 or entry.acceleration > 0 or np.isnan(entry.position):
            raise Refusal(f"{entry.name} may be given only a tolerance in position, as a number")
        tolerances[joints.index(entry.name)] = np.inf if entry.position < 0 else entry.position or default
    return tolerances


def read_goal(goal: Any, joints: tuple[str, ...], present: Array, limits: Limits, now: int) -> Course:
    """`present` is where the arm is, or is being sent."""
    if goal.multi_dof_trajectory.points or goal.component_path_tolerance or goal.component_goal_tolerance:
        raise Refusal("Baxter's arms have no multi-DOF joints")
    try:
        times, knots = read_points(goal.trajectory, joints)
    except InputError as error:
        named = sorted(goal.trajectory.joint_names) == sorted(joints)
        raise Refusal(str(error), _Result.INVALID_GOAL if named else _Result.INVALID_JOINTS) from error
    if np.abs(knots[-1, 1:2]).max(initial=0.0) > 1e-6:
        raise Refusal("the trajectory must end at rest")
    origin = nanoseconds(goal.trajectory.header.stamp) or now
    if origin + int(times[-1]) < now:
        raise Refusal("the trajectory ends in the past", _Result.OLD_HEADER_TIMESTAMP)
    if times[0] > 0 or len(times) == 1:  # the way to a first point that lies ahead is part of the motion
        here = np.zeros_like(knots[:1])
        here[0, 0] = present
        times, knots = np.concatenate([[0], times.clip(1)]), np.concatenate([here, knots])
        times[1] = max(times[1], 10**8) if len(times) == 2 else times[1]
    course = Course(
        _curve(times * 1e-9, knots),
        origin,
        _tolerances(goal.path_tolerance, joints, limits.path_tolerance),
        _tolerances(goal.goal_tolerance, joints, limits.goal_tolerance),
        max(nanoseconds(goal.goal_time_tolerance) * 1e-9, 0.0) or limits.goal_time,
    )
    if (gaps := np.abs(course.at(now)[0] - present)).max() > limits.start_tolerance:
        raise Refusal(f"the trajectory has {joints[gaps.argmax()]} {gaps.max():.3f} rad from where it is now")
    moments = course.curve.x[:-1, None] + np.diff(course.curve.x)[:, None] * np.linspace(0.0, 0.999, 9)
    speeds, allowed = np.abs(course.curve(moments.ravel(), 1)).max(axis=0), limits.speed_ratio * TOP_SPEEDS
    if not (speeds <= allowed).all():
        worst = (speeds / allowed).argmax()
        message = f"{joints[worst]} would reach {speeds[worst]:.2f} rad/s, but speed_ratio allows {allowed[worst]:.2f}"
        raise Refusal(message)
    return course
