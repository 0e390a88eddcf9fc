"""`mgmp plot`."""

import argparse
import sys
from pathlib import Path

from ..errors import InputError
from .episodes import add_trajectory_option, episode_from
from .options import add_planning_options, add_robot_options, refuse_overwriting, robot_from
from .problem import add_problem_options

_KINDS = {
    "joints": "position, velocity and acceleration against their limits",
    "clearance": "the distance to objects and to itself, over time",
    "cost": "the planner's cost by iteration",
    "routes": "the planner's routes from above, as for a maze",
    "motion": "the robot along its motion",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = "; ".join(f"{kind}: {meaning}" for kind, meaning in _KINDS.items())
    parser.add_argument("kinds", nargs="+", choices=list(_KINDS), metavar="KIND", help=f"one or more of {kinds}")
    parser.add_argument("--out", type=Path, metavar="FILE", required=True, help="a .png, .svg, .pdf or .jpg")
    add_trajectory_option(parser)
    add_robot_options(parser)
    add_problem_options(parser)
    add_planning_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from ..plots import check_format, save_figure

    check_format(arguments.out)
    refuse_overwriting(arguments, "out")
    if arguments.trajectory and "cost" in arguments.kinds:
        raise InputError("a saved trajectory holds no costs; give the problem instead of --trajectory")
    episode = episode_from(robot_from(arguments), arguments)
    print(episode.caption, file=sys.stdout if episode.trajectory else sys.stderr)
    # The iterations of a plan that failed are worth seeing too.
    kinds = [
        kind for kind in arguments.kinds if episode.trajectory or (episode.progress and kind in ("cost", "routes"))
    ]
    if kinds:
        save_figure(arguments.out, episode, kinds)
        print(f"wrote {arguments.out}")
    return 0 if episode.trajectory else 1
