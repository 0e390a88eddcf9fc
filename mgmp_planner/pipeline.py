"""The one road from a scene and a request to a response: problem, planner, smoothing, timing, proof."""

import logging
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .deadline import heeding
from .errors import ErrorCode, InputError, MgmpError, PlanningError, interruptible
from .planners.costs import with_costs_lowered
from .planners.registry import find_planner
from .problem.budget import Budget
from .problem.custom import callback_errors
from .problem.problem import Path, Problem, Watcher
from .problem.request import Request
from .scene.scene import Scene
from .settings import Settings
from .threads import one_blas_thread
from .trajectory.finish import finish
from .trajectory.trajectory import Trajectory
from .warm import warm_up

_log = logging.getLogger(__name__)
_DEFAULTS = Settings()


@dataclass(frozen=True, eq=False)
class Response:
    """True if it holds a trajectory, which is then certified."""

    code: ErrorCode
    message: str
    trajectory: Trajectory | None = None
    planner: str = ""  # the one whose path was returned
    planning_time: float = 0.0
    stages: dict[str, float] = field(default_factory=dict)
    contact: tuple[str, str] | None = None  # the two bodies whose contact made it fail
    group: str = ""
    start: Scene | None = None  # the scene with the robot at the start
    posture: tuple[float, ...] | None = None  # the group's joint values at that contact

    def __bool__(self) -> bool:
        return self.code == ErrorCode.SUCCESS


def _solve(problem: Problem) -> tuple[Path, Trajectory]:
    name = problem.request.planner
    error = PlanningError(f"{name} found no path")
    planner = find_planner(name)
    paths = [Path(problem.goals[:1])] if np.array_equal(problem.start, problem.goals[0]) else planner(problem)
    for found in [paths] if isinstance(paths, Path | np.ndarray) else paths or ():
        path = found if isinstance(found, Path) else Path(found)
        problem.found_first_path()
        outcome = finish(problem, path.waypoints)
        if isinstance(outcome, Trajectory):
            return with_costs_lowered(problem, path, outcome) if problem.costs else (path, outcome)
        error = outcome.reworded(f"{name} found no valid path: {outcome}")
        problem.budget.check()
    raise error


def _failure(error: MgmpError, scene: Scene, request: Request, budget: Budget, problem: Problem | None) -> Response:
    return Response(
        error.code,
        str(error),
        planner=request.planner,
        planning_time=budget.elapsed,
        stages=problem.stages if problem else {},
        contact=getattr(error, "contact", None),
        group=request.group,
        start=scene.with_positions(request.start),
        posture=getattr(error, "posture", None),
    )


def plan(
    scene: Scene,
    request: Request,
    settings: Settings = _DEFAULTS,
    budget: Budget | None = None,
    watcher: Watcher | None = None,
) -> Response:
    """Plan a motion. Finding none is a Response that says why; unusable input raises InputError.

    Pass a `budget` to cancel from another thread, or to count time from an earlier moment; call `warm_up` before then.
    """
    warm_up(scene.robot, [request.planner, *(["trajopt"] if request.costs else [])], settings)
    budget = budget or Budget()
    budget.shorten(request.time)
    problem = None
    try:
        with interruptible(), callback_errors(), heeding(budget), one_blas_thread:
            problem = Problem(scene, request, settings, budget)
            problem.watcher = watcher
            path, trajectory = _solve(problem)
    except InputError:
        raise
    except MgmpError as error:
        return _failure(error, scene, request, budget, problem)
    except Exception as cause:  # a user's planner or cost must not take the caller down with it
        crash = PlanningError(f"{request.planner} raised {cause!r}", ErrorCode.CRASH)
        _log.exception("%s", crash)
        return _failure(crash, scene, request, budget, problem)
    planner = path.planner or request.planner
    message = f"planned by {planner}" + (f" {path.note}" if path.note else "")
    about: dict[str, Any] = {"stages": problem.stages, "group": request.group, "start": problem.scene}
    return Response(ErrorCode.SUCCESS, message, trajectory, planner, budget.elapsed, **about)
