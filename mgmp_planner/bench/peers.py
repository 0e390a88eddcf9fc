"""Our planners beside their peers: the same problems, in turn, on one thread. An absent peer is named."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..errors import InputError, PlanningError
from ..files import read_mapping
from ..kernels.shortcut import path_length
from ..messages.request import read_request
from ..messages.scene import load_scene
from ..pipeline import Response, plan
from ..planners.sampler import sample_path
from ..problem.problem import Problem
from ..problem.request import Request
from ..problem_files import answer_files, write_response
from ..robot.load import load_files
from ..robot.model import Robot
from ..robot.sources import RobotFiles
from ..scene.scene import Scene
from ..settings import Settings
from ..warm import warm_up
from ..writing import write_mapping
from .comparison import Comparison, Sample
from .move_group import MoveGroup, installed_pipelines, running_move_group
from .ompl_peer import first_path, our_check
from .problems import ProblemFiles
from .toppra_peer import least_duration
from .vamp_peer import VampProblem

PEERS = ("vamp", "aorrtc", "ompl", "toppra", "moveit_ompl", "moveit_stomp", "moveit_chomp", "moveit_mgmp")
ANYTIME = 0.1  # seconds for `auto`; AORRTC gets twice that
_MODULES = {"vamp": "vamp", "aorrtc": "vamp", "ompl": "ompl", "toppra": "toppra"}
FIRST, WHOLE, GIVEN = "rrt_connect, first path", "auto", f"auto in {1e3 * ANYTIME:.0f} ms"
Samples = Iterator[tuple[str, str, Sample]]  # a contender, which of ours it stands against, and how it did


def is_installed(peer: str) -> bool:
    return bool(find_spec(_MODULES[peer])) if peer in _MODULES else peer[len("moveit_") :] in installed_pipelines()


def _sample(response: Response) -> Sample:
    motion = response.trajectory
    return (
        Sample(True, response.planning_time, motion.length, motion.duration)
        if motion
        else Sample(False, response.planning_time)
    )


@dataclass(frozen=True)
class _Turn:
    """One problem with one seed. `on_spheres` is the same problem for the model that VAMP plans with."""

    files: ProblemFiles
    exact: tuple[Scene, Request]
    on_spheres: tuple[Scene, Request]
    settings: Settings
    out: Path

    def vamp_problem(self) -> VampProblem:
        return VampProblem(import_module("vamp"), Problem(*self.on_spheres, self.settings))


def _first_path(turn: _Turn, resolution: float) -> Sample:
    problem = Problem(*turn.on_spheres, replace(turn.settings, resolution=resolution))
    try:
        sample_path(problem)
    except PlanningError:
        return Sample(False, problem.budget.elapsed)
    return Sample(True, problem.stages["first_path"])


def _vamp(turn: _Turn, ours: Response) -> Samples:
    vamp = turn.vamp_problem()
    vamp.connect()  # a first run warms the caches, for both
    _first_path(turn, vamp.resolution)
    first, simplified = vamp.connect()
    yield FIRST, FIRST, _first_path(turn, vamp.resolution)
    yield "VAMP RRT-Connect", FIRST, Sample(math.isfinite(first.length), first.seconds)
    yield "VAMP and its simplifier", WHOLE, Sample(math.isfinite(first.length), *simplified)


def _aorrtc(turn: _Turn, ours: Response) -> Samples:
    (scene, request), found = turn.exact, turn.vamp_problem().optimise(2 * ANYTIME)
    yield GIVEN, GIVEN, _sample(plan(scene, replace(request, time=ANYTIME, attempts=1000), turn.settings))
    yield f"VAMP AORRTC in {2e3 * ANYTIME:.0f} ms", GIVEN, Sample(math.isfinite(found.length), *found)


def _ompl(turn: _Turn, ours: Response) -> Samples:
    problem = Problem(*turn.exact, turn.settings)
    seconds, path = first_path(problem, "RRTConnect", our_check(problem), turn.settings.resolution, turn.exact[1].time)
    length = math.nan if path is None else path_length(path)
    yield "OMPL RRT-Connect, our checks", WHOLE, Sample(path is not None, seconds, length)


def _toppra(turn: _Turn, ours: Response) -> Samples:
    if ours.trajectory and ours.trajectory.length > 0:
        seconds, duration = least_duration(ours.trajectory, Problem(*turn.exact).limits)
        yield "toppra on our path", WHOLE, Sample(math.isfinite(duration), seconds, duration=duration)


def _moveit(move_group: MoveGroup, pipeline: str, turn: _Turn, ours: Response) -> Samples:
    outcome = move_group.plan(turn.files, pipeline, turn.exact[1].time)
    write_mapping(turn.out / f"moveit_{pipeline}" / turn.files.response_name, outcome.response)
    sample, points = Sample(False, outcome.round_trip), outcome.response["trajectory"]["joint_trajectory"]["points"]
    if outcome.solved:
        end, length = points[-1]["time_from_start"], path_length(np.array([point["positions"] for point in points]))
        sample = Sample(True, outcome.round_trip, length, end["sec"] + 1e-9 * end["nanosec"])
    yield f"move_group, {pipeline} pipeline", WHOLE, sample
    if pipeline != "mgmp":
        seconds = outcome.planning_time if outcome.solved else outcome.round_trip
        yield f"move_group, {pipeline} by its own clock", WHOLE, sample._replace(seconds=seconds)


def _read(robot: Robot, files: ProblemFiles, seconds: float) -> tuple[Scene, Request]:
    scene, request = read_request(load_scene(robot, files.scene), read_mapping(files.request))
    return scene, replace(request, planner="auto", time=seconds, attempts=1)


def compare(
    robot: RobotFiles,
    spheres: Path | None,
    problems: Sequence[ProblemFiles],
    peers: Sequence[str],
    settings: Sequence[Settings],
    seconds: float,
    out: Path,
) -> Comparison:
    """Each problem runs once with each of the `settings`. Responses go to `out/<contender>`, for a referee."""
    exact = load_files(robot)
    ball_model = load_files(robot._replace(urdf=spheres)) if spheres else exact
    warm_up(exact)
    warm_up(ball_model)
    comparison = Comparison([f"{peer} is absent" for peer in peers if not is_installed(peer)])
    runners: dict[str, Callable[[_Turn, Response], Samples]]
    runners = {"vamp": _vamp, "aorrtc": _aorrtc, "ompl": _ompl, "toppra": _toppra}
    peers = list(filter(is_installed, peers))
    with ExitStack() as stack:
        if pipelines := [peer[len("moveit_") :] for peer in peers if peer not in runners]:
            if robot.srdf is None:
                raise InputError("move_group needs an SRDF; give one with --srdf")
            move_group = stack.enter_context(running_move_group(robot.urdf, robot.srdf, robot.joint_limits, pipelines))
            runners |= {f"moveit_{name}": partial(_moveit, move_group, name) for name in pipelines}
        for files in tqdm(problems, unit="problem", disable=None, leave=False):
            models = _read(exact, files, seconds), _read(ball_model, files, seconds)
            for own in settings:
                turn, key = _Turn(files, *models, own, out), (files, own.seed)
                message = read_mapping(files.request) | {"num_planning_attempts": 1}
                ours = answer_files(exact, files.scene, message, own, "auto", seconds)
                if not ours and "search" not in ours.stages:
                    comparison.skip(f"invalid start or goal ({ours.code.name})")
                    continue
                write_response(out / "auto" / files.response_name, ours)
                comparison.add(key, WHOLE, WHOLE, _sample(ours))
                for peer in peers:
                    try:
                        for entry in list(runners[peer](turn, ours)):
                            comparison.add(key, *entry)
                    except (InputError, PlanningError) as error:
                        comparison.skip(f"{peer}: {str(error).partition(':')[0]}")
    return comparison
