"""The problem that is being edited, and the latest plan for it. It knows nothing of the page."""

import itertools
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..episode import Episode
from ..errors import ErrorCode, InputError
from ..pipeline import Response, plan
from ..problem.budget import Budget
from ..problem.problem import Progress
from ..problem.request import Request, joint_goal
from ..problem_files import describe, save_problem
from ..scene.scene import Scene
from ..settings import Settings
from ..trajectory_files import save_trajectory
from ..warm import warm_up

PATIENCE = 0.25  # seconds that an outdated plan may take; cancelling at once would show nothing during a drag


class Outcome(NamedTuple):
    episode: Episode
    response: Response | None = None  # none for a motion that was loaded

    @property
    def last_state(self) -> Array | None:
        """The end of the motion, or the posture whose contact made the plan fail."""
        if self.episode.trajectory:
            return self.episode.trajectory.positions[-1]
        return None if self.response is None or self.response.posture is None else np.array(self.response.posture)


def _planned(scene: Scene, request: Request, settings: Settings, budget: Budget) -> Outcome:
    progress: list[Progress] = []
    try:
        response = plan(scene, request, settings, budget, progress.append)
    except InputError as error:  # such as a planner that this robot has no prior for
        response = Response(error.code, str(error))
    caption = describe(response).partition("\n")[0]
    return Outcome(Episode(scene, request.group, response.trajectory, progress, caption), response)


class Session:
    """Plans on a thread of its own. Call every method from one other thread."""

    def __init__(self, scene: Scene, request: Request, settings: Settings, loaded: Episode | None = None) -> None:
        self.scene, self.settings = scene.with_positions(request.start), settings
        self.request = replace(request, start={})
        self.outcome = Outcome(loaded or Episode(self.scene, request.group, caption="planning"))
        self._outdated, self._budget = loaded is None, Budget()
        self._worker = ThreadPoolExecutor(1)
        self._running: Future[Outcome] | None = None

    @property
    def busy(self) -> bool:
        return self._outdated or self._running is not None

    def change(self, scene: Scene | None = None, settings: Settings | None = None, **request: Any) -> None:
        self.request = replace(self.request, **request)
        self.scene, self.settings, self._outdated = scene or self.scene, settings or self.settings, True
        self._budget.shorten(PATIENCE)

    def stay(self, group: str) -> None:
        """Begin a new request whose goal is where this group stands."""
        here = {name: self.scene.positions[name] for name in self.scene.robot.group(group).joints}
        if group != self.request.group:
            self.change(path_constraints=(), speed_limited_link="")
        self.change(group=group, goal=joint_goal(here), alternatives=(), seeds=())

    def advance(self) -> None:
        """Move the start to the end of the motion."""
        if trajectory := self.outcome.episode.trajectory:
            self.change(self.scene.with_positions(dict(zip(trajectory.joints, trajectory.positions[-1], strict=True))))
            self.stay(self.request.group)

    def poll(self) -> bool:
        """Collect a finished plan, and begin the next if one is due. True if `outcome` is new."""
        arrived = False
        if self._running and self._running.done():
            outcome, self._running = self._running.result(), None
            assert outcome.response is not None
            if arrived := not (self._outdated and outcome.response.code == ErrorCode.TIMED_OUT):
                self.outcome = outcome
        if self._outdated and not self._running:
            self._outdated = False
            warm_up(self.scene.robot, [self.request.planner], self.settings)
            self._budget = Budget()
            self._running = self._worker.submit(_planned, self.scene, self.request, self.settings, self._budget)
        return arrived

    def save(self, parent: Path) -> tuple[Path, bool]:
        """Into a new folder. Gives that, and whether there was a trajectory for this very problem to save."""
        folder = next(path for number in itertools.count(1) if not (path := parent / f"view-{number}").exists())
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            raise InputError(f"cannot make {folder}: {error.strerror}") from error
        save_problem(folder, self.scene, self.request, self.settings)
        if trajectory := None if self.busy else self.outcome.episode.trajectory:
            save_trajectory(folder / "trajectory.yaml", trajectory)
        return folder, trajectory is not None

    def close(self) -> None:
        self._budget.cancel()
        self._worker.shutdown()
