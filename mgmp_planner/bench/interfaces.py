"""Times each kind of request, and large scenes, through Python, the command line, the service and move_group."""

import itertools
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import trimesh
from tqdm import tqdm

from ..geometry.poses import pose
from ..geometry.shapes import Box, Mesh
from ..messages.objects import MOVE
from ..messages.problem import request_message, scene_message
from ..messages.response import pose_message
from ..pipeline import plan
from ..problem.request import Request
from ..robot.load import bundled_robot
from ..robot.sources import bundled_files
from ..scene.field import Objects
from ..scene.scene import Scene
from ..warm import warm_up
from ..writing import write_mapping
from .large_inputs import SIZES, crossing, request_cases, scene_builder
from .move_group import MoveGroup, installed_pipelines, running_move_group
from .problems import ProblemFiles
from .table import figure, table

FEW_OBJECTS, HELD_TRIANGLES = 20, 5000
REPEATS = 7  # after the first request
MOVED = "moved"  # an object behind the robot


class Case(NamedTuple):
    name: str
    scene: Scene
    request: Request
    moving: bool = False  # one object moves before each further request

    def places(self) -> list[tuple[float, float, float] | None]:
        return [(-0.9, 0.01 * index, 1.0) if self.moving else None for index in range(REPEATS)]

    def changes(self) -> list[dict[str, Any] | None]:
        return [self._move_to(place) if place else None for place in self.places()]

    def _move_to(self, place: tuple[float, float, float]) -> dict[str, Any]:
        header = {"frame_id": self.scene.robot.planning_frame}
        move = {"id": MOVED, "header": header, "operation": bytes([MOVE]), "pose": pose_message(pose(place))}
        return {"is_diff": True, "robot_state": {"is_diff": True}, "world": {"collision_objects": [move]}}


# Seconds for the first request and for each further one; NaN for a failure.
Interface = Callable[[Case, ProblemFiles], Iterator[float]]


def _cases(factors: Sequence[float]) -> Iterator[Case]:
    for name, (scene, request) in request_cases(FEW_OBJECTS, HELD_TRIANGLES).items():
        yield Case(name, scene, replace(request, time=2.0))
    request = replace(crossing(), time=20.0)
    for (kind, size), factor in itertools.product(SIZES.items(), factors):
        count = round(size * factor)
        scene = scene_builder(kind, count, 6)().with_positions(request.start)
        yield Case(f"{count:,} {kind}", scene, request)
        if kind == "objects":
            scene = scene.with_object(MOVED, Box(0.1, 0.1, 0.1), (-0.9, 0, 1.1))
            yield Case(f"{count:,} objects, of which one moves", scene, request, True)


def _saved(case: Case, folder: Path) -> ProblemFiles:
    """A mesh in the world goes into an STL file, as people keep one."""
    meshes = {name: body for name, body in case.scene.objects.items() if isinstance(body.shapes[0].shape, Mesh)}
    others = Objects({name: body for name, body in case.scene.objects.items() if name not in meshes})
    message = scene_message(case.scene.changed(objects=others))
    folder.mkdir()
    for name, body in meshes.items():
        mesh: Any = body.shapes[0].shape
        trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).export(folder / f"{name}.stl")
        entry = {"id": name, "pose": pose_message(body.pose), "meshes": [{"resource": f"{name}.stl"}]}
        message["world"]["collision_objects"].append(entry)
    write_mapping(folder / "scene.json", message)
    write_mapping(folder / "request.json", request_message(case.request))
    return ProblemFiles(case.name, "", folder / "scene.json", folder / "request.json")


def _timed(work: Callable[[], Any]) -> float:
    began, succeeded = time.perf_counter(), work()
    return time.perf_counter() - began if succeeded else math.nan


def _python(case: Case, files: ProblemFiles) -> Iterator[float]:
    def solve(place: Any) -> Any:
        return plan(case.scene.with_object_moved(MOVED, place) if place else case.scene, case.request)

    return (_timed(partial(solve, place)) for place in (None, *case.places()))


def _command_line(case: Case, files: ProblemFiles) -> Iterator[float]:
    """From start to exit. The second run finds what the first put in the disk cache."""
    command = [sys.executable, "-m", "mgmp_planner", "plan", "--robot", "kuka"]
    command += ["--scene", str(files.scene), "--request", str(files.request)]
    return (_timed(lambda: not subprocess.run(command, capture_output=True).returncode) for _ in range(2))


def _move_group(move_group: MoveGroup, pipeline: str, case: Case, files: ProblemFiles) -> Iterator[float]:
    planner = case.request.planner if pipeline == "mgmp" else ""
    if pipeline == "ompl" and case.request.path_constraints:  # some builds of OMPL abort move_group on these
        return
    for change in (None, *case.changes()):
        changing = move_group.change(change) if change else 0.0
        outcome = move_group.plan(files, pipeline, case.request.time, planner)
        yield changing + outcome.round_trip if outcome.solved else math.nan


def _ros_interfaces(stack: ExitStack) -> dict[str, Interface]:
    """Those that this environment has."""
    if not (find_spec("rclpy") and find_spec("moveit_msgs")):
        return {}
    from .service import ServiceBench
    from .trial import Trial

    service = ServiceBench(stack.enter_context(Trial()))
    found: dict[str, Interface] = {
        "service": lambda case, _: service.round_trips(case.scene, case.request, case.changes())
    }
    if pipelines := [name for name in ("mgmp", "ompl") if name in installed_pipelines()]:
        files = bundled_files("kuka")
        assert files.srdf is not None
        move_group = stack.enter_context(running_move_group(files.urdf, files.srdf, files.joint_limits, pipelines))
        found |= {f"move_group, {name}": partial(_move_group, move_group, name) for name in pipelines}
    return found


def _cell(seconds: list[float]) -> str:
    if not seconds:
        return "not run"
    first, further = 1e3 * seconds[0], [1e3 * value for value in seconds[1:] if not math.isnan(value)]
    failures = np.isnan(seconds).sum()
    note = f" ({failures} of {len(seconds)} failed)" if failures else ""
    return f"{'-' if math.isnan(first) else figure([first])}, {figure(further, 50)}{note}"


def interface_table(factors: Sequence[float] = (1, 10)) -> str:
    """On the Kuka. Each cell has the milliseconds of a first request, and the median of further ones."""
    warm_up(bundled_robot("kuka"), ["auto", "mgmp"])
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        interfaces = {"Python": _python, "command line": _command_line, **_ros_interfaces(stack)}
        rows = []
        for index, case in enumerate(tqdm(_cases(factors), unit="case", disable=None, leave=False)):
            files = _saved(case, folder / str(index))
            rows.append([case.name, *(_cell(list(run(case, files))) for run in interfaces.values())])
    absent = [f"{name} is absent" for name in ("service", "move_group, mgmp") if name not in interfaces]
    return "\n".join([table(["ms: first, further", *interfaces], rows), *absent])
