"""Plans from scene and request files, and writes the response."""

import json
from pathlib import Path

from .answer import Overrides, answer
from .files import read_mapping
from .messages.response import response_document
from .messages.scene import read_scene_file
from .pipeline import Response
from .planners.registry import planner_ids
from .robot.model import Robot
from .scene.scene import Scene
from .settings import Settings
from .storage import write_text
from .warm import warm_up


def answer_files(
    robot: Robot,
    scene: Path | None,
    request: Path,
    settings: Settings,
    planner: str | None = None,
    time: float | None = None,
) -> Response:
    """Reading the files and warming up come before the clock starts."""
    scene_message, request_message = read_scene_file(scene) if scene else None, read_mapping(request)
    named = str(request_message.get("planner_id") or "auto").rpartition("[")[2].rstrip("]")
    warm_up(robot, [planner or (named if named == "auto" or named in planner_ids() else "auto")], settings)
    overrides = Overrides(planner, time, adopt_ompl=True)
    return answer(Scene(robot), request_message, settings, scene_message, overrides, origins=(scene, request))


def write_response(path: Path, response: Response) -> None:
    write_text(path, json.dumps(response_document(response)) + "\n")


def describe(response: Response) -> str:
    if (trajectory := response.trajectory) is None:
        return f"no plan ({response.code.name}): {response.message}"
    stages = ", ".join(f"{name} {1e3 * seconds:.2f}" for name, seconds in response.stages.items())
    return (
        f"{response.message} in {1e3 * response.planning_time:.1f} ms and certified: {len(trajectory.knots)} points, "
        f"{trajectory.duration:.2f} s of motion, {trajectory.length:.2f} rad\nmilliseconds by stage: {stages}"
    )
