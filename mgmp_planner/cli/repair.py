"""`mgmp repair`."""

import argparse
from pathlib import Path

from ..errors import context
from .options import (
    add_output_options,
    add_planning_options,
    add_robot_options,
    check_outputs,
    report,
    robot_from,
    settings_from,
)
from .problem import add_scaling_options
from .request import request_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_robot_options(parser)
    add = parser.add_argument_group("problem").add_argument
    add("--scene", type=Path, metavar="FILE", required=True, help="the scene as it is now")
    add("--trajectory", type=Path, metavar="FILE", required=True, help="a saved response, a JointTrajectory or CSV")
    original = "the original request, for its path constraints and scaling. Default: no faster than the old motion"
    add("--request", type=Path, metavar="FILE", help=original)
    add_scaling_options(add)
    add_output_options(parser)
    add_planning_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from ..messages.problem import seed_message
    from ..messages.state import apply_robot_state
    from ..problem_files import answer_files
    from ..route_repair import used_scaling
    from ..scene.scene import Scene
    from ..trajectory_files import has_speeds, load_route, load_start, load_trajectory

    check_outputs(arguments)
    robot, route = robot_from(arguments), load_route(path := arguments.trajectory)
    start, goal = (
        [f"{j}={v!r}" for j, v in zip(route.joints, q, strict=True)] for q in route.waypoints[[0, -1]].tolist()
    )
    ends = {"group": robot.group_with(route.joints).name, "start": start, "goal": goal, "pose": None, "frame": None}
    request = request_from(robot, argparse.Namespace(**vars(arguments), **ends))
    request["reference_trajectories"] = [seed_message(route)]
    state = load_start(path)
    with context(str(path)):
        saved = apply_robot_state(Scene(robot), state, in_request=True)
    if not arguments.request and has_speeds(path):
        for name, share in used_scaling(saved, load_trajectory(path)).items():
            request.setdefault(f"max_{name}_factor", share)
    planner, settings = arguments.planner or "mgmp", settings_from(arguments)
    response = answer_files(
        robot, arguments.scene, request, settings, planner, arguments.time, origin=arguments.request, under=saved
    )
    return report(arguments, response)
