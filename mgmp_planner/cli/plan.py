"""`mgmp plan`."""

import argparse
import sys
from pathlib import Path

from ..errors import InputError
from .options import add_planning_options, add_robot_options, robot_from, settings_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_robot_options(parser)
    parser.add_argument("--scene", type=Path, metavar="FILE", help="a PlanningScene as YAML or JSON, or a .scene file")
    parser.add_argument(
        "--request", type=Path, metavar="FILE", required=True, help="a MotionPlanRequest as YAML or JSON"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="where to write the response, as JSON")
    add_planning_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from ..problem_files import answer_files, describe, write_response

    settings, robot = settings_from(arguments), robot_from(arguments)
    if arguments.out and arguments.out.resolve() in {
        path.resolve() for path in (arguments.scene, arguments.request) if path
    }:
        raise InputError(f"--out would overwrite the input {arguments.out}")
    response = answer_files(robot, arguments.scene, arguments.request, settings, arguments.planner, arguments.time)
    if arguments.out:
        write_response(arguments.out, response)
    print(describe(response), file=sys.stdout if response else sys.stderr)
    return 0 if response else 1
