"""The certifier, through which alone a success leaves. It reads only the trajectory that the controller will get."""

import numpy as np

from ..errors import ErrorCode, PlanningError
from ..problem.problem import Problem
from .trajectory import Trajectory

_ROUNDING = 1e-9
_RATES = ("velocity", "acceleration", "jerk")


def _form_fault(problem: Problem, trajectory: Trajectory) -> str:
    knots, times = trajectory.knots, trajectory.nanoseconds
    if trajectory.joints != problem.space.joints or knots.shape != (len(times), 3, problem.space.dof) or len(times) < 2:
        return "it needs two or more points for the group's joints"
    if not np.isfinite(knots).all() or not (times[1:] > times[:-1]).all():
        return "its values are not finite, or its times do not increase"
    if np.abs(knots[0, 0] - problem.start).max() > _ROUNDING:
        return "it does not begin at the start state"
    if knots[0, 1:].any() or knots[-1, 1:].any():
        return "it does not begin and end at rest"
    return ""


def _limit_fault(problem: Problem, trajectory: Trajectory) -> str:
    bounds, space = trajectory.bezier[1], problem.space
    beyond = np.maximum(space.lower - bounds[0], bounds[1] - space.upper)
    if not beyond.max() <= _ROUNDING:
        return f"{space.joints[beyond.argmax()]} leaves its limits or its path constraint"
    ratios = bounds[2:] / problem.limits
    if not ratios.max() <= 1.0:
        rate, j = divmod(int(ratios.argmax()), space.dof)
        return f"{space.joints[j]} may reach {ratios.max():.3f} of its {_RATES[rate]} limit"
    return ""


def objection(problem: Problem, trajectory: Trajectory) -> PlanningError | None:
    """None if the motion meets a goal, and at every instant touches nothing and keeps its limits and constraints."""
    if fault := _form_fault(problem, trajectory) or _limit_fault(problem, trajectory):
        return PlanningError(f"the motion is invalid: {fault}", ErrorCode.INVALID_MOTION_PLAN)
    if not problem.meets_goal(end := trajectory.positions[-1]):
        message = f"the motion misses the goal: {problem.goal_constraints[0].fault(end)}"
        return PlanningError(message, ErrorCode.GOAL_CONSTRAINTS_VIOLATED)
    if (place := problem.blocked_at(trajectory.bezier[0], 5, extra=0.0)) is None:
        return None
    when = float(np.interp(place, np.arange(len(trajectory.knots)), trajectory.times))
    q = trajectory.at(when)
    if contacts := problem.space.contacts(q):
        first, second, _ = contacts[0]
        message = f"the motion brings {first} too close to {second} after {when:.2f} s"
        return PlanningError(message, ErrorCode.INVALID_MOTION_PLAN, (first, second), tuple(q.tolist()))
    fault = problem.path_constraints.fault(q) or "it runs along the very edge of a tolerance"
    return PlanningError(
        f"the motion breaks a path constraint after {when:.2f} s: {fault}", ErrorCode.INVALID_MOTION_PLAN
    )
