"""One-time start-up: compiling or loading kernels, fitting spheres, loading a planner. No request pays for it."""

import threading
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from .geometry.octomap import decode_octomap
from .geometry.shapes import Box, Cells, Mesh, Sphere
from .geometry.spheres import fit_spheres
from .kernels import ik, shortcut
from .planners.registry import prepare_planner
from .planners.sampler import sample_path, together
from .planners.taut import cleared, pulled
from .problem.problem import Problem
from .problem.request import Request, position_goal
from .robot.model import Robot
from .robot.point import point_robot
from .scene.scene import Scene
from .settings import Settings
from .trajectory.finish import finish

_lock = threading.RLock()


def rehearsal() -> Problem:
    """A tiny problem with a detour, on which a planner can run once to get its kernels ready."""
    scene = Scene(point_robot(0.05, -2, 2)).with_object("wall", Box(0.2, 0.6, 1), (0.5, 0.05, 0))
    scene = scene.with_object("tile", [Mesh(np.eye(3), [[0, 1, 2]]), Cells([[0, 0, 0, 0.1]])], (0, 0, 1))
    scene = scene.with_object("load", Sphere(0.01), (0, 0, 0.1)).attaching("load", "point", [])
    return Problem(scene, Request("point", position_goal("point", (1, 0, 0)), time=np.inf))


@cache
def _load_kernels() -> None:
    problem = rehearsal()
    route = sample_path(problem)
    assert route is not None
    problem.looks_free(route)
    cleared(problem, pulled(problem, shortcut.shortcut(problem.world, route, 10), 2))
    finish(problem, route), together([route, route])
    problem.space.free(route), problem.space.clearance(route), problem.space.obstacle_cost(route, 0.1)
    problem.space.pose("point", route)
    ik.project_state(problem.world, ik.Goal.one(lower=problem.space.lower, upper=problem.space.upper), route[0])
    fit_spheres(problem.scene.objects["wall"].pieces)
    decode_octomap(b"\0\0", True, 1.0)


@lru_cache(256)
def _prepare(robot: Robot, planner: str, settings: Settings) -> None:
    with _lock:
        _load_kernels()
        for solid in robot.solids.values():
            _ = solid.spheres
        prepare_planner(planner, robot, settings)


@lru_cache(16)
def _unseeded(settings: Settings | None) -> Settings:
    return replace(settings or Settings(), seed=0)


def warm_up(robot: Robot, planners: Iterable[str] = ("auto",), settings: Settings | None = None) -> None:
    """Get these planners ready for this robot. `plan` does so by itself, before its clock starts."""
    for planner in planners:
        _prepare(robot, planner, _unseeded(settings))
