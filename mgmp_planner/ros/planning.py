"""Turns a request message into a response, on the scene that it brings or the one that is followed."""

import logging
import math
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

from ..deadline import heeding
from ..errors import ErrorCode, InputError, PlanningError, context, unknown
from ..messages.request import read_request
from ..messages.scene import apply_scene
from ..pipeline import Response, plan
from ..planners.registry import planner_ids
from ..problem.budget import Budget
from ..problem.problem import Progress
from ..problem.request import Request
from ..scene.field import Objects
from ..scene.scene import Scene
from ..settings import Settings
from ..warm import warm_up
from .description import Description
from .joint_states import JointStates, Reading
from .kept_worlds import scene_with
from .options import Options
from .parameters import Declared
from .scene_monitor import Known, SceneMonitor, with_message

_log = logging.getLogger(__name__)


def offered_planners(options: Options) -> list[str]:
    chosen = options.planners.replace(",", " ").split()
    for name in chosen:
        if name not in planner_ids():
            raise unknown("planner", name, planner_ids())
    return chosen or planner_ids()


def load_planners(description: Description, options: Options, settings: Settings) -> dict[str, str]:
    """For each planner on offer, why it failed to load, or nothing."""
    faults = dict.fromkeys(offered_planners(options), "")
    for name in faults:
        try:
            warm_up(description.robot, [name], settings)
        except Exception as error:
            faults[name] = f"planner {name!r} failed to load: {error if isinstance(error, InputError) else repr(error)}"
            _log.warning("%s", faults[name])
    return faults


def is_whole(scene: Any) -> bool:
    """Clients leave is_diff false in scenes that they mean as diffs, and MoveIt takes them so. Those place no joint."""
    return scene is not None and not scene.is_diff and len(scene.robot_state.joint_state.name) > 0


def budget_for(request: Any, arrived: float) -> Budget:
    budget, seconds = Budget(), request.allowed_planning_time
    budget.began = arrived
    budget.shorten(seconds if 0 < seconds < math.inf else 1.0)
    return budget


@dataclass(eq=False)
class Inquiry:
    """One request, and what is learnt of it on the way."""

    message: Any
    scene_message: Any
    budget: Budget
    settings: Settings
    kept: Future[Objects] | None = None  # the objects of a plugin's scene
    problem: tuple[Scene, Request] | None = None
    candidates: Progress | None = None

    def again(self, now: float) -> "Inquiry":
        return Inquiry(self.message, self.scene_message, budget_for(self.message, now), self.settings)

    def watch(self, progress: Progress) -> None:
        if self.candidates is None or len(progress.paths) >= len(self.candidates.paths):
            self.candidates = progress


@dataclass
class Planning:
    description: Description
    planners: dict[str, str]  # as from load_planners
    monitor: SceneMonitor
    joint_states: JointStates
    options: Declared[Options]
    fault: str = ""  # set while the robot is known to be out of date

    def answer(self, inquiry: Inquiry) -> Response:
        with heeding(inquiry.budget):
            if is_whole(inquiry.scene_message):
                self._require_robot()
                scene = self._whole_scene(inquiry)
                with context("request"):
                    inquiry.problem = read_request(scene, inquiry.message)
            else:
                known = self.followed_scene(inquiry.budget)
                inquiry.problem = self.laid_over(known, inquiry, self.joint_states.latest(), checked=True)
            return self.solve(inquiry)

    def _whole_scene(self, inquiry: Inquiry) -> Scene:
        if inquiry.kept:
            return scene_with(self.description.robot, inquiry.scene_message, inquiry.kept)
        with context("scene"):
            return apply_scene(Scene(self.description.robot), inquiry.scene_message)

    def _require_robot(self) -> None:
        if self.fault:
            raise PlanningError(self.fault, ErrorCode.FAILURE)

    def followed_scene(self, budget: Budget) -> Known:
        self._require_robot()
        return self.monitor.current(budget)

    def laid_over(
        self, known: Known, inquiry: Inquiry, readings: dict[str, Reading], checked: bool = False
    ) -> tuple[Scene, Request]:
        """The followed scene, then the measured joints, then the request's diff and start state."""
        robot = known.scene.robot
        measured = {name: readings[name].position for name in robot.default_positions if name in readings}
        scene, given = known.scene.with_positions(measured), set(inquiry.message.start_state.joint_state.name)
        if (diff := inquiry.scene_message) is not None:
            diff.is_diff = True
            with context("planning_scene_diff"):
                scene, placed = with_message(Known(scene), diff)
            given |= placed
        with context("request"):
            scene, request = read_request(scene, inquiry.message)
        unplaced = [name for name in robot.group(request.group).joints if name not in known.placed]
        needed = [name for name in (*measured, *unplaced) if name not in given]
        if fault := checked and self.joint_states.fault(readings, needed, self.options.value.joint_state_timeout):
            raise PlanningError(f"the robot's state is stale: {fault}", ErrorCode.ROBOT_STATE_STALE)
        return scene, request

    def solve(self, inquiry: Inquiry) -> Response:
        assert inquiry.problem is not None
        (scene, request), budget = inquiry.problem, inquiry.budget
        if request.planner not in self.planners:
            raise unknown("planner", request.planner, self.planners)
        if fault := self.planners[request.planner]:
            raise PlanningError(fault, ErrorCode.FAILURE)
        budget.check("waiting and reading the request")
        reading, watcher = budget.elapsed, inquiry.watch if self.options.value.show_candidates else None
        response = plan(scene, request, inquiry.settings, budget, watcher)
        return replace(response, stages={"read": reading, **response.stages})
