"""`mgmp bench`."""

import argparse
from pathlib import Path

from .options import add_planning_options, add_robot_options, robot_from, settings_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_robot_options(parser)
    parser.add_argument("--problems", type=Path, metavar="DIR", required=True, help="holds <set>/{scene,request}N.yaml")
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="receives <set>/responseN.json")
    add_planning_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from ..bench.problems import find_problems, run_problems, summary_table

    settings, problems = settings_from(arguments), find_problems(arguments.problems)
    results = run_problems(robot_from(arguments), problems, arguments.out, settings, arguments.planner, arguments.time)
    print(summary_table(results))
    return 2 if any(result.unusable for result in results) else 0
