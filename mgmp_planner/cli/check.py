"""`mgmp check`."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..settings import SETTINGS, Settings
from .options import add_robot_options, robot_files_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_robot_options(parser)
    parser.add_argument("--priors", default="", metavar="PATH", help=SETTINGS["priors"].metadata["description"])
    parser.add_argument("--write-srdf", type=Path, metavar="FILE", help="save the SRDF that is assumed, to edit it")


def run(arguments: argparse.Namespace) -> int:
    from ..robot.assumed import assumed_srdf
    from ..robot.load import load_files
    from ..robot_report import robot_report
    from ..storage import write_text

    if (srdf := arguments.write_srdf) and srdf.is_file():
        raise InputError(f"{srdf} exists and may hold your edits; remove it or choose another name")
    files = robot_files_from(arguments)
    robot = load_files(files)
    print(robot_report(robot, files, Settings(priors=arguments.priors)))
    if srdf:
        write_text(srdf, assumed_srdf(robot))
        print(f"\nwrote {srdf}")
    return 0
