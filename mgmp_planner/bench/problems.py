"""Plans every problem in a folder, writing a response for each whatever its outcome."""

import logging
import re
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from ..errors import InputError
from ..pipeline import Response
from ..problem_files import answer_files, write_response
from ..robot.model import Robot
from ..settings import Settings
from ..warm import warm_up
from .table import figure, table

_log = logging.getLogger(__name__)


class ProblemFiles(NamedTuple):
    set: str
    number: str
    scene: Path
    request: Path

    @property
    def response_name(self) -> Path:
        return Path(self.set, f"response{self.number}.json")


class Result(NamedTuple):
    files: ProblemFiles
    response: Response
    unusable: bool


def find_problems(folder: Path) -> list[ProblemFiles]:
    problems = []
    for request in sorted(folder.rglob("request*")):
        if found := re.fullmatch(r"request(.*)\.(yaml|yml|json)", request.name):
            scenes = [
                request.with_name(f"scene{found[1]}.{suffix}") for suffix in (found[2], "yaml", "yml", "json", "scene")
            ]
            scene = next(filter(Path.exists, scenes), scenes[0])
            problems.append(ProblemFiles(str(request.parent.relative_to(folder)), found[1], scene, request))
    if not problems:
        raise InputError(f"{folder} holds no <set>/requestN.yaml")
    return problems


def run_problems(
    robot: Robot, problems: list[ProblemFiles], out: Path, settings: Settings, planner: str | None, time: float | None
) -> list[Result]:
    if planner:
        warm_up(robot, [planner], settings)
    results = []
    for files in tqdm(problems, unit="problem", disable=None, leave=False):
        try:
            results.append(
                Result(files, answer_files(robot, files.scene, files.request, settings, planner, time), False)
            )
        except InputError as error:
            _log.error("%s", error)
            results.append(Result(files, Response(error.code, str(error)), True))
        write_response(out / files.response_name, results[-1].response)
    return results


def _row(name: str, responses: list[Response]) -> list[object]:
    motions = [response.trajectory for response in responses if response.trajectory]
    milliseconds = [1e3 * response.planning_time for response in responses]
    first = [1e3 * response.stages["first_path"] for response in responses if "first_path" in response.stages]
    lengths, durations = [motion.length for motion in motions], [motion.duration for motion in motions]
    times = figure(milliseconds, 50), figure(milliseconds, 95), figure(first, 50)
    return [name, f"{len(motions)}/{len(responses)}", *times, figure(lengths), figure(durations)]


def summary_table(results: list[Result]) -> str:
    sets: dict[str, list[Response]] = {}
    for result in results:
        sets.setdefault(result.files.set, []).append(result.response)
    rows = [_row(name, responses) for name, responses in sets.items()]
    header = "set", "solved", "median ms", "95% ms", "first path ms", "mean length", "mean duration s"
    return table(header, [*rows, _row("all", [result.response for result in results])])
