"""Finds a planner by its id, importing it only when it is asked for."""

import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TypeAlias

from ..arrays import Array
from ..errors import InputError, unknown
from ..problem.problem import Path, Problem
from ..robot.model import Robot
from ..settings import Settings

Planner: TypeAlias = Callable[[Problem], Iterable[Path | Array]]
ENTRY_POINT_GROUP = "mgmp_planner.planners"
BUILT_IN = ("auto", "mgmp", "chomp", "stomp", "trajopt", "rrt_connect", "cartesian")
_registered: dict[str, Planner] = {}


@cache
def _installed() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}


def planner_ids() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *_installed(), *_registered]))


def register_planner(name: str, planner: Planner) -> None:
    """Offer a planner in this process. An installed package does the same with an entry point."""
    if name in BUILT_IN:
        raise InputError(f"{name!r} is a built-in planner; choose another id")
    _registered[name] = planner


@cache
def _load(name: str) -> Planner:
    point = EntryPoint(name, f"{__package__}.{name}:plan", "") if name in BUILT_IN else _installed().get(name)
    if point is None:
        raise unknown("planner", name, planner_ids())
    return point.load()


def find_planner(name: str) -> Planner:
    return _registered.get(name) or _load(name)


def prepare_planner(name: str, robot: Robot, settings: Settings) -> None:
    """Import a planner, and call `prepare(robot, settings)` if its module has one: the place for slow start-up."""
    module = sys.modules.get(getattr(find_planner(name), "__module__", ""))
    if name not in _registered and (prepare := getattr(module, "prepare", None)):
        prepare(robot, settings)
