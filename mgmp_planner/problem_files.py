"""Plans from scene and request files, and saves problems and responses as files."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .answer import Overrides, answer
from .files import read_mapping
from .messages.problem import request_message, scene_message
from .messages.response import FORMAT_VERSION, response_document
from .messages.scene import read_scene_file
from .pipeline import Response
from .planners.registry import planner_ids
from .problem.problem import Watcher
from .problem.request import Request
from .robot.model import Robot
from .scene.scene import Scene
from .settings import Settings
from .warm import warm_up
from .writing import write_mapping


def answer_files(
    robot: Robot,
    scene: Path | None,
    request: Path | Mapping[str, Any],
    settings: Settings,
    planner: str | None = None,
    time: float | None = None,
    watcher: Watcher | None = None,
    origin: Path | None = None,
    under: Scene | None = None,
) -> Response:
    """`request` is a file, or a message made from the file `origin`. Reading and warming up precede the clock.

    The scene file is laid over the robot's state in `under`.
    """
    scene_content = read_scene_file(scene) if scene else None
    message, origin = (request, origin) if isinstance(request, Mapping) else (read_mapping(request), request)
    named = str(message.get("planner_id") or "auto").rpartition("[")[2].rstrip("]")
    warm_up(robot, [planner or (named if named in planner_ids() else "auto")], settings)
    overrides = Overrides(planner, time, adopt_ompl=True)
    return answer(
        under or Scene(robot), message, settings, scene_content, overrides, None, (scene, origin or "request"), watcher
    )


def problem_documents(scene: Scene, request: Request, settings: Settings) -> dict[str, dict[str, Any]]:
    """By file name, what `mgmp plan` takes as --scene, --request and --settings."""
    return {
        "scene.yaml": scene_message(scene),
        "request.yaml": request_message(request),
        "settings.yaml": {"format_version": FORMAT_VERSION, **asdict(settings)},
    }


def save_problem(folder: Path, scene: Scene, request: Request, settings: Settings) -> None:
    for name, document in problem_documents(scene, request, settings).items():
        write_mapping(folder / name, document)


def write_response(path: Path, response: Response) -> None:
    write_mapping(path, response_document(response))


def describe(response: Response) -> str:
    if (trajectory := response.trajectory) is None:
        return f"no plan ({response.code.name}): {response.message}"
    joints = response.start.robot.joints if response.start else {}
    unit = "m" if joints and all(joints[name].kind == "prismatic" for name in trajectory.joints) else "rad"
    stages = ", ".join(f"{name} {1e3 * seconds:.2f}" for name, seconds in response.stages.items())
    return (
        f"{response.message} in {1e3 * response.planning_time:.1f} ms and certified: {len(trajectory.knots)} points, "
        f"{trajectory.duration:.2f} s of motion, {trajectory.length:.2f} {unit}\nmilliseconds by stage: {stages}"
    )
