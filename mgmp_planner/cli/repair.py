"""`mgmp repair`."""

import argparse
from pathlib import Path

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
    original = "the original request, for its path constraints, held objects and scaling"
    add("--request", type=Path, metavar="FILE", help=original)
    add_scaling_options(add)
    add_output_options(parser)
    add_planning_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from ..messages.problem import seed_message
    from ..problem_files import answer_files
    from ..trajectory_files import load_route

    check_outputs(arguments)
    robot, route = robot_from(arguments), load_route(arguments.trajectory)
    start, goal = (
        [f"{j}={v!r}" for j, v in zip(route.joints, q, strict=True)] for q in route.waypoints[[0, -1]].tolist()
    )
    ends = {"group": robot.group_with(route.joints).name, "start": start, "goal": goal, "pose": None, "frame": None}
    request = request_from(robot, argparse.Namespace(**vars(arguments), **ends))
    request["reference_trajectories"] = [seed_message(route)]
    planner, settings = arguments.planner or "mgmp", settings_from(arguments)
    response = answer_files(robot, arguments.scene, request, settings, planner, arguments.time, None, arguments.request)
    return report(arguments, response)
