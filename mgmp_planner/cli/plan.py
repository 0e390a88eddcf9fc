"""`mgmp plan`."""

import argparse

from .options import add_output_options, add_planning_options, add_robot_options, check_outputs, report, robot_from
from .problem import add_problem_options, solve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_robot_options(parser)
    add_problem_options(parser)
    add_output_options(parser)
    add_planning_options(parser)


def run(arguments: argparse.Namespace) -> int:
    check_outputs(arguments)
    return report(arguments, solve(robot_from(arguments), arguments))
