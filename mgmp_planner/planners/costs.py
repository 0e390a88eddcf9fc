"""Lowers a request's own costs along a path from any planner, so that none can ignore them."""

from dataclasses import replace

from ..problem.problem import Path, Problem
from ..trajectory.finish import finish
from ..trajectory.trajectory import Trajectory
from . import stomp, trajopt
from .descent import descend, last_moment
from .splines import curve


def _has_plateau(problem: Problem, trajectory: Trajectory) -> bool:
    """True if a cost is above zero somewhere that its gradient does not show the way down."""
    for _, cost in problem.costs:
        values, gradients = cost.linearised(trajectory.positions)
        if ((values > 1e-9) & ~gradients.any(axis=1)).any():
            return True
    return False


def with_costs_lowered(problem: Problem, path: Path, trajectory: Trajectory) -> tuple[Path, Trajectory]:
    """A certified motion that costs no more than this one. The path's note names the optimiser that changed it."""
    methods = [] if path.weighed else [trajopt.METHOD]
    if not (path.weighed and problem.request.planner == "stomp") and _has_plateau(problem, trajectory):
        methods.append(stomp.METHOD)
    for method in methods if trajectory.length > 0 else ():
        controls = descend(problem, method, trajectory.positions, last_moment(problem), gently=True)
        if controls is not None and problem.cost(curve(controls)) < problem.cost(trajectory.positions):
            outcome = finish(problem, controls)
            if isinstance(outcome, Trajectory):
                path, trajectory = replace(path, note=f"{path.note} (costs lowered by {method.name})".strip()), outcome
    return path, trajectory
