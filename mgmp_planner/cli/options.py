"""Options that several commands share. Commands import the kernels only when they run, so that --help is quick."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..settings import SETTINGS, Settings

if TYPE_CHECKING:
    from ..robot.model import Robot


def assignments(words: list[str], option: str) -> dict[str, str]:
    """NAME=VALUE words, or xacro's NAME:=VALUE, as a mapping."""
    for word in words:
        if "=" not in word:
            raise InputError(f"{option} takes NAME=VALUE, not {word!r}")
    return {name.removesuffix(":"): value for name, _, value in (word.partition("=") for word in words)}


def add_robot_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("robot")
    group.add_argument("--robot", metavar="NAME", help="baxter, kuka or dual_kuka")
    group.add_argument("--urdf", type=Path, metavar="FILE", help="or your own URDF or xacro")
    group.add_argument("--srdf", type=Path, metavar="FILE")
    group.add_argument("--joint-limits", type=Path, metavar="FILE", help="MoveIt's joint_limits.yaml")
    group.add_argument("--xacro-arg", action="append", default=[], metavar="NAME=VALUE")


def robot_from(arguments: argparse.Namespace) -> "Robot":
    from ..robot.load import bundled_files, load_robot

    urdf, srdf, limits = arguments.urdf, arguments.srdf, arguments.joint_limits
    if arguments.robot:
        files = bundled_files(arguments.robot)
        urdf, srdf, limits = urdf or files.urdf, srdf or files.srdf, limits or files.joint_limits
    if not (urdf and srdf):
        raise InputError("name a robot with --robot, or with --urdf and --srdf")
    return load_robot(urdf, srdf, limits, assignments(arguments.xacro_arg, "--xacro-arg"))


def add_planning_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("planning (these override the request)")
    group.add_argument(
        "--planner", metavar="ID", help="auto, mgmp, chomp, stomp, trajopt, rrt_connect, cartesian, or your own"
    )
    group.add_argument("--time", type=float, metavar="SECONDS", help="the time allowed for each request")
    group = parser.add_argument_group("settings")
    for name, setting in SETTINGS.items():
        description = f"{setting.metadata['description']} Default: {setting.default!r}".replace("%", "%%")
        metavar = {int: "N", float: "X", bool: "true|false"}.get(type(setting.default), "TEXT")
        group.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=description)


def settings_from(arguments: argparse.Namespace) -> Settings:
    return Settings().changed({name: value for name in SETTINGS if (value := getattr(arguments, name)) is not None})
