"""The options that state a problem, and its solution."""

import argparse
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import ErrorCode, InputError
from .options import settings_from
from .request import request_from

if TYPE_CHECKING:
    from ..pipeline import Response
    from ..problem.problem import Watcher
    from ..robot.model import Robot


def add_problem_options(parser: argparse.ArgumentParser) -> None:
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # or argparse takes -1e-3 and -1,2 for options
    add = parser.add_argument_group("problem (flags override the request file, which is optional)").add_argument
    add("--scene", type=Path, metavar="FILE", help="a PlanningScene as YAML or JSON, or a .scene file")
    add("--request", type=Path, metavar="FILE", help="a MotionPlanRequest as YAML or JSON")
    add("--group", metavar="NAME", help="needed only if the robot and the goal leave a choice")
    state = "a named pose, a value for each of the group's joints, or JOINT=VALUE; 90deg is 1.571"
    add("--start", nargs="+", metavar="STATE", help=f"{state}. Default: the scene's state")
    add("--goal", nargs="+", metavar="STATE", help="as for --start")
    pose = "a goal for a hand: [LINK] X Y Z, then nothing, ROLL PITCH YAW or QX QY QZ QW; repeat it for each hand"
    add("--pose", nargs="+", action="append", metavar="VALUE", help=pose)
    add("--frame", metavar="NAME", help="the link or object that --pose is relative to")
    add("--attempts", type=int, metavar="N", help="more ask for more effort towards a short motion")
    add_scaling_options(add)


def add_scaling_options(add: Callable[..., object]) -> None:
    for what in ("velocity", "acceleration"):
        add(f"--{what}-scaling", type=float, metavar="X", help=f"the share of the {what} limits to use")


def has_goal(arguments: argparse.Namespace) -> bool:
    return bool(arguments.request or arguments.goal or arguments.pose)


def solve(robot: "Robot", arguments: argparse.Namespace, watcher: "Watcher | None" = None) -> "Response":
    from ..problem_files import answer_files

    if not has_goal(arguments):
        raise InputError("give a goal with --goal, --pose or --request")
    request, settings = request_from(robot, arguments), settings_from(arguments)
    response = answer_files(
        robot, arguments.scene, request, settings, arguments.planner, arguments.time, watcher, arguments.request
    )
    if response.code == ErrorCode.START_STATE_IN_COLLISION and not request.get("start_state"):
        named = ", ".join(robot.groups[response.group].states)
        hint = f"; the request has no start, so give one with --start{f' (named poses: {named})' if named else ''}"
        return replace(response, message=response.message + hint)
    return response
