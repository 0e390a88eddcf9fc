"""Options that several commands share. Commands import the kernels only when they run, so that --help is quick."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError, context
from ..settings import SETTINGS, Settings

if TYPE_CHECKING:
    from ..parallel import Workers
    from ..pipeline import Response
    from ..robot.model import Robot
    from ..robot.sources import RobotFiles


def assignments(words: list[str], option: str) -> dict[str, str]:
    """NAME=VALUE words, or xacro's NAME:=VALUE, as a mapping."""
    for word in words:
        if "=" not in word:
            raise InputError(f"{option} takes NAME=VALUE, not {word!r}")
    return {name.removesuffix(":"): value for name, _, value in (word.partition("=") for word in words)}


def add_robot_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("robot").add_argument
    add("--robot", metavar="NAME", help="baxter, kuka, dual_kuka, or a MoveIt configuration package's folder or name")
    add("--urdf", type=_file, metavar="FILE", help="a URDF or xacro, as a path or package://; it is enough by itself")
    add("--srdf", type=_file, metavar="FILE", help="groups, named poses and allowed contacts. Default: worked out")
    add("--joint-limits", type=_file, metavar="FILE", help="MoveIt's joint_limits.yaml")
    add("--xacro-arg", action="append", default=[], metavar="NAME=VALUE", help="may be repeated")


def _file(name: str) -> Path:
    from ..robot.sources import local_file

    return local_file(name)


def robot_files_from(arguments: argparse.Namespace) -> "RobotFiles":
    from ..robot.sources import robot_files

    if not (arguments.robot or arguments.urdf):
        raise InputError("name a robot with --robot or --urdf")
    files = robot_files(
        arguments.robot or arguments.urdf, arguments.robot and arguments.urdf, arguments.srdf, arguments.joint_limits
    )
    return files._replace(xacro_arguments={**files.xacro_arguments, **assignments(arguments.xacro_arg, "--xacro-arg")})


def robot_from(arguments: argparse.Namespace) -> "Robot":
    from ..robot.load import load_files

    return load_files(robot_files_from(arguments))


def add_planning_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("planning (these override the request)")
    group.add_argument(
        "--planner", metavar="ID", help="auto, mgmp, chomp, stomp, trajopt, rrt_connect, cartesian, or your own"
    )
    group.add_argument("--time", type=float, metavar="SECONDS", help="the time allowed for each request")
    group = parser.add_argument_group("settings")
    group.add_argument("--settings", type=Path, metavar="FILE", help="the settings below, by name, as YAML or JSON")
    for name, setting in SETTINGS.items():
        description = f"{setting.metadata['description']} Default: {setting.default!r}".replace("%", "%%")
        metavar = {int: "N", float: "X", bool: "true|false"}.get(type(setting.default), "TEXT")
        group.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=description)


def settings_from(arguments: argparse.Namespace) -> Settings:
    from ..files import read_mapping

    settings = Settings()
    if arguments.settings:
        saved = read_mapping(arguments.settings)
        with context(str(arguments.settings)):
            if str(version := saved.pop("format_version", 1)) != "1":
                raise InputError(f"its format, version {version}, is not one that this release reads")
            settings = settings.changed(saved)
    return settings.changed({name: value for name in SETTINGS if (value := getattr(arguments, name)) is not None})


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("workers").add_argument
    add("--workers", type=int, default=0, metavar="N", help="processes. Default: one for each core")
    add("--ray", default="", metavar="ADDRESS", help="a Ray cluster to use instead; each node needs this package")


def workers_from(arguments: argparse.Namespace) -> "Workers":
    from ..parallel import Workers

    return Workers(arguments.workers, arguments.ray)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--out", type=Path, metavar="FILE", help="the MotionPlanResponse, success or not, as JSON or .yaml")
    export = "the trajectory alone: a JointTrajectory as .yaml or .json, or .csv; may be repeated"
    add("--export", type=Path, action="append", default=[], metavar="FILE", help=export)
    add("--rate", type=float, metavar="HZ", help="rows a second in CSV. Default: the trajectory's own points")


def refuse_overwriting(arguments: argparse.Namespace, *options: str) -> None:
    """No file that one of these output options names may be named a second time, as an input or as an output."""
    named = [
        (option, path.resolve())
        for option, value in vars(arguments).items()
        for path in (value if isinstance(value, list) else [value])
        if isinstance(path, Path)
    ]
    for index, (option, path) in enumerate(named):
        for other, same in named[:index] + named[index + 1 :] if option in options else ():
            if path == same:
                raise InputError(f"--{option} would overwrite {path}, which --{other.replace('_', '-')} names")


def check_outputs(arguments: argparse.Namespace) -> None:
    """Call before planning, so that a slip costs no wait."""
    from ..trajectory_files import check_export

    refuse_overwriting(arguments, "out", "export")
    if arguments.out and arguments.out.suffix.lower() == ".csv":
        raise InputError(f"--out writes the whole response; for CSV use --export {arguments.out}")
    if arguments.rate is not None and not any(path.suffix.lower() == ".csv" for path in arguments.export):
        raise InputError("--rate applies to --export FILE.csv, which is missing")
    for path in arguments.export:
        check_export(path, arguments.rate)


def report(arguments: argparse.Namespace, response: "Response") -> int:
    """Write the outputs, say what happened, and return the exit status."""
    from ..problem_files import describe, write_response
    from ..trajectory_files import save_trajectory

    written = [arguments.out] if arguments.out else []
    if arguments.out:
        write_response(arguments.out, response)
    for path in arguments.export:
        if response.trajectory:
            save_trajectory(path, response.trajectory, arguments.rate)
            written.append(path)
    stream = sys.stdout if response and all(path.is_file() for path in written) else sys.stderr  # keep a pipe clean
    print(describe(response), *(f"wrote {path}" for path in written), sep="\n", file=stream)
    return 0 if response else 1
