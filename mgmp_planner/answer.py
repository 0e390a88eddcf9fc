"""Answers a MotionPlanRequest message, for the command line and the node alike."""

import re
from dataclasses import dataclass, replace
from typing import Any

from .deadline import heeding
from .errors import InputError, PlanningError, context
from .messages.request import allowed_time, read_request
from .messages.scene import apply_scene
from .pipeline import Response, plan
from .planners.registry import planner_ids
from .problem.budget import Budget
from .problem.problem import Watcher
from .scene.scene import Scene
from .settings import Settings

_OMPL_PLANNER = re.compile(r"kConfigDefault|RRT|PRM|KPIECE|EST|FMT|SBL|SPARS|STRIDE|PDST|BIT|AIT|EIT")


@dataclass(frozen=True)
class Overrides:
    """What replaces a request's own fields. With `adopt_ompl`, a request recorded for OMPL goes to `auto`."""

    planner: str | None = None
    time: float | None = None
    adopt_ompl: bool = False


def is_ompl_planner(name: str) -> bool:
    return bool(_OMPL_PLANNER.search(name)) and name not in planner_ids()


def answer(
    scene: Scene,
    request_message: Any,
    settings: Settings,
    scene_message: Any = None,
    overrides: Overrides | None = None,
    budget: Budget | None = None,
    origins: tuple[object, object] = ("scene", "request"),
    watcher: Watcher | None = None,
) -> Response:
    """Apply `scene_message` to the scene if there is one, then plan. The clock covers both, so `warm_up` first.

    Unusable input raises InputError, whose message begins with one of the `origins`.
    """
    budget, overrides, remark = budget or Budget(), overrides or Overrides(), ""
    with context(str(origins[1])):
        seconds = allowed_time(request_message) if overrides.time is None else overrides.time
    if not seconds > 0:
        raise InputError(f"the planning time must be positive, not {seconds}")
    budget.shorten(seconds)
    try:
        with heeding(budget):
            if scene_message is not None:
                with context(str(origins[0])):
                    scene = apply_scene(scene, scene_message)
            with context(str(origins[1])):
                scene, request = read_request(scene, request_message)
    except PlanningError as error:
        return Response(error.code, str(error), planning_time=budget.elapsed, stages={"read": budget.elapsed})
    planner, reading = overrides.planner or request.planner, budget.elapsed
    if overrides.adopt_ompl and not overrides.planner and is_ompl_planner(planner):
        planner, remark = "auto", f" (the request names OMPL's {planner}, so auto took it)"
    with context(str(origins[1])):
        response = plan(scene, replace(request, planner=planner, time=seconds), settings, budget, watcher)
    return replace(response, message=response.message + remark, stages={"read": reading, **response.stages})
