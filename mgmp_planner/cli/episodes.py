"""What `mgmp plot` and `mgmp view` show: a saved trajectory, or a new plan."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError, context
from .problem import solve

if TYPE_CHECKING:
    from ..episode import Episode
    from ..problem.problem import Progress
    from ..robot.model import Robot
    from ..scene.scene import Scene

_OF_A_NEW_PLAN = (
    "group",
    "start",
    "goal",
    "pose",
    "frame",
    "planner",
    "attempts",
    "velocity_scaling",
    "acceleration_scaling",
)


def add_trajectory_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trajectory", type=Path, metavar="FILE", help="show this saved motion instead of planning")


def scene_from(robot: "Robot", arguments: argparse.Namespace) -> "Scene":
    from ..messages.scene import load_scene
    from ..scene.scene import Scene

    return load_scene(robot, arguments.scene) if arguments.scene else Scene(robot)


def saved_episode(robot: "Robot", arguments: argparse.Namespace) -> "Episode":
    from ..episode import Episode
    from ..files import read_mapping
    from ..messages.state import apply_robot_state
    from ..trajectory_files import load_start, load_trajectory

    for option in _OF_A_NEW_PLAN:
        if getattr(arguments, option) is not None:
            raise InputError(f"--trajectory shows a saved motion, so --{option.replace('_', '-')} does not apply")
    scene, trajectory = scene_from(robot, arguments), load_trajectory(path := arguments.trajectory)
    asked = read_mapping(arguments.request).get("start_state") if arguments.request else None
    for source, state in ((arguments.request, asked), (path, load_start(path))):  # for the joints at rest
        with context(str(source)):
            scene = apply_robot_state(scene, state, in_request=True)
    with context(str(path)):
        return Episode.replaying(scene, trajectory, f"{path.name}: {trajectory.duration:.2f} s of motion")


def episode_from(robot: "Robot", arguments: argparse.Namespace) -> "Episode":
    """The saved trajectory if there is one, and otherwise a new plan with its iterations."""
    from ..episode import Episode
    from ..problem_files import describe

    if arguments.trajectory:
        return saved_episode(robot, arguments)
    progress: list[Progress] = []
    response = solve(robot, arguments, progress.append)
    assert response.start is not None
    return Episode(response.start, response.group, response.trajectory, progress, describe(response).partition("\n")[0])
