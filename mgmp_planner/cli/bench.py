"""`mgmp bench`."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..errors import InputError, unknown
from .options import (
    add_planning_options,
    add_robot_options,
    add_worker_options,
    robot_files_from,
    robot_from,
    settings_from,
    workers_from,
)

# What each benchmark reads; any other option would be ignored, so it is refused.
_ROBOT = "robot urdf srdf joint_limits xacro_arg"
_OPTIONS = {
    "peers": f"{_ROBOT} problems out spheres seeds every time",
    "problems": f"{_ROBOT} out planner every time",
    "task": "methods scenes workers ray time",
    "scale": "",
    "interfaces": "",
}


def _count(word: str) -> int:
    if not word.isdecimal() or int(word) < 1:
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number of 1 or more")
    return int(word)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_robot_options(parser)
    add = parser.add_argument_group("a folder of problems").add_argument
    add("--problems", type=Path, metavar="DIR", help="holds <set>/{scene,request}N.yaml")
    add("--out", type=Path, metavar="DIR", help="receives <set>/responseN.json")
    add("--every", type=_count, metavar="N", help="take only every Nth problem")
    peers = "compare with vamp, aorrtc, ompl, toppra and moveit_{ompl,stomp,chomp,mgmp}: those named, or all"
    add("--peers", nargs="*", metavar="NAME", help=peers)
    add("--spheres", type=Path, metavar="URDF", help="VAMP's model of the robot, for the time to a first path")
    add("--seeds", type=_count, metavar="N", help="runs of each problem beside the peers. Default: 3")
    add = parser.add_argument_group("generated problems, which need no robot").add_argument
    add("--task", nargs="*", metavar="NAME", help="the MGMP paper's tasks: those named, or all")
    add("--methods", nargs="+", metavar="NAME", help="mgmp, one_batch, auto, auto_without_prior, baselines, ablations")
    add("--scenes", type=_count, metavar="N", help="only a task's first N scenes")
    add("--scale", action="store_true", help="time very large scenes")
    add("--interfaces", action="store_true", help="time Python, the command line, the service and move_group")
    add_worker_options(parser)
    add_planning_options(parser)


def _problems(arguments: argparse.Namespace) -> int:
    from ..bench.problems import find_problems, run_problems, summary_table

    settings, problems = settings_from(arguments), find_problems(arguments.problems)[:: arguments.every]
    results = run_problems(robot_from(arguments), problems, arguments.out, settings, arguments.planner, arguments.time)
    print(summary_table(results))
    return 2 if any(result.unusable for result in results) else 0


def _peers(arguments: argparse.Namespace) -> int:
    from ..bench.peers import PEERS, compare
    from ..bench.problems import find_problems

    for name in set(arguments.peers) - set(PEERS):
        raise unknown("peer", name, PEERS)
    first, problems = settings_from(arguments), find_problems(arguments.problems)[:: arguments.every]
    settings = [replace(first, seed=first.seed + index) for index in range(arguments.seeds or 3)]
    robot, seconds = robot_files_from(arguments), 2.0 if arguments.time is None else arguments.time
    comparison = compare(robot, arguments.spheres, problems, arguments.peers or PEERS, settings, seconds, arguments.out)
    print(comparison.table())
    comparison.plot(arguments.out / "peers.png")
    return 0


def _task(arguments: argparse.Namespace) -> int:
    from ..bench.tasks.cases import TASKS
    from ..bench.tasks.run import Run, chosen_methods, run_task, task_table

    for name in set(arguments.task) - TASKS.keys():
        raise unknown("task", name, TASKS)
    methods, notes = chosen_methods(arguments.methods or ["mgmp", "one_batch", "baselines"])
    seconds = 5.0 if arguments.time is None else arguments.time
    for name in arguments.task or TASKS:
        run = Run(name, methods, settings_from(arguments), seconds, arguments.scenes or 0)
        print(name, task_table(run_task(run, workers_from(arguments))), *notes, "", sep="\n", flush=True)
    return 0


def _scale(arguments: argparse.Namespace) -> int:
    from ..bench.scale import scale_table

    print(scale_table())
    return 0


def _interfaces(arguments: argparse.Namespace) -> int:
    from ..bench.interfaces import interface_table

    print(interface_table())
    return 0


def run(arguments: argparse.Namespace) -> int:
    names = {*_OPTIONS, *" ".join(_OPTIONS.values()).split()}
    given = {name for name in names if (value := getattr(arguments, name)) or (value == [] and name in _OPTIONS)}
    if not (kind := next((name for name in _OPTIONS if name in given), "")):
        raise InputError("choose a benchmark with --problems, --task, --scale or --interfaces")
    for name in sorted(given - {kind, *_OPTIONS[kind].split()}):
        raise InputError(f"--{name.replace('_', '-')} does not apply to --{kind}")
    if kind in ("peers", "problems") and not (arguments.problems and arguments.out):
        raise InputError("this needs both --problems and --out")
    benchmarks = {"peers": _peers, "problems": _problems, "task": _task, "scale": _scale, "interfaces": _interfaces}
    return benchmarks[kind](arguments)
