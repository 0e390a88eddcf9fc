"""The `mgmp` command. Exit status: 0 done, 1 no plan, 2 unusable input."""

import argparse
import atexit
import gc
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..errors import InputError, MgmpError, interruptible

# Each names a module here with `add_arguments(parser)` and `run(arguments) -> int`.
COMMANDS = {
    "plan": "plan one motion",
    "bench": "plan a folder of problems and tabulate the results",
    "repair": "mend a trajectory that a changed scene has blocked",
    "train": "train a prior for a robot's group",
    "check": "report what was understood of a robot, and what to mend",
    "plot": "draw a trajectory, its clearance or a planner's progress",
    "view": "plan in a browser by dragging goals and obstacles",
}


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mgmp", description="Certified, timed motions for robot arms.", epilog=__doc__
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".", allow_abbrev=False)
        if name == chosen:
            module = import_module(f".{name}", __name__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _tune_process() -> None:
    """For a process of our own that answers one request at a time."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # planning uses one, so start no others
    gc.set_threshold(200_000)  # start-up makes many objects, and nearly all of them stay
    atexit.register(gc.freeze)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None and words[:1] not in (["train"], ["bench"]):
        _tune_process()
    logging.basicConfig(format="mgmp: %(message)s")
    logging.getLogger("mgmp_planner").setLevel(logging.INFO)
    try:
        arguments = _parser(words[0] if words else None).parse_args(words)
        with interruptible():
            return int(arguments.run(arguments))
    except MgmpError as error:
        print(f"mgmp: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130
