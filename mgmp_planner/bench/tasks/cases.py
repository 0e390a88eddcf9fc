"""The paper's tasks as seeded generators of solvable problems."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...arrays import Array
from ...pipeline import plan
from ...planners.sampler import sample_path
from ...planners.splines import curve
from ...planners.taut import nudged
from ...prior.curves import as_route
from ...prior.data import query_request
from ...prior.layouts import Layout
from ...problem.problem import Problem
from ...problem.request import Request, Seed
from ...problem.space import Space
from ...robot.load import bundled_robot
from ...scene.scene import Scene
from . import worlds
from .meshes import mesh_scene

SOLVABLE_SAMPLES = 30_000  # within which RRT-Connect must find a path
ESCAPES = 0.7  # of Ring Maze's problems
BLOCKED_SHARE, BLOCKED_DEPTH = 0.3, 0.15  # of an invalidated route, and metres at its deepest
PUSHES = 80
_HELD_OUT = 1 << 40  # keeps the scenes' seeds apart from those of training


class Case(NamedTuple):
    scene: Scene
    request: Request  # with a seed, if the task is to repair it


def _case(scene: Scene, start: Array, goal: Array) -> Case:
    return Case(scene, query_request(scene, worlds.whole_group(scene), start, goal, time=math.inf))


def _solvable(problem: Problem) -> bool:
    return sample_path(problem, SOLVABLE_SAMPLES) is not None


def _free_states(space: Space, rng: Generator) -> Iterator[Array]:
    while True:
        states = rng.uniform(space.lower, space.upper, (64, space.dof))
        yield from (q for q in states[space.free(states)] if not space.contacts(q))


def _chained(layout: Layout, apart: float, rng: Generator) -> Iterator[Case]:
    """Each start is the last goal, and `apart` from the next, summed over the joints. Arms begin upright."""
    space = Space(layout.scene, worlds.whole_group(layout.scene))
    states = _free_states(space, rng)
    start, misses = np.zeros(space.dof) if space.dof > 2 else next(states), 0
    for goal in states:
        if np.abs(goal - start).sum() < apart:
            misses += 1
        elif _solvable(Problem(*(case := _case(layout.scene, start, goal)))):
            start, misses = goal, 0
            yield case
        else:
            misses += 50
        if misses > 200:
            start, misses = next(states), 0


def _ring_cases(layout: Layout, apart: float, rng: Generator) -> Iterator[Case]:
    """An escape leads out of a ring, or into one, where no straight line does."""
    space = Space(layout.scene, "point")
    states, escapes = _free_states(space, rng), 0
    for number in itertools.count(1):
        escape = escapes < round(ESCAPES * number)
        escapes += escape
        while True:
            ends = np.array([next(states), next(states)])
            first, last = worlds.enclosing_rings(layout.scene, ends)
            fitting = first != last if escape else first == last == -1
            if not fitting or np.abs(ends[0] - ends[1]).sum() < apart:
                continue
            problem = Problem(*(case := _case(layout.scene, *ends)))
            if not (escape and problem.looks_free(ends)) and _solvable(problem):
                yield case
                break


def _yields(problem: Problem, route: Array) -> bool:
    """True if pushing the route straight out of what it hits is enough, so that it needs no other way round."""
    return problem.looks_free(curve(nudged(problem, problem.world, route, PUSHES)))


def _invalidated(layout: Layout, apart: float, rng: Generator) -> Iterator[Case]:
    """A certified route, and one cube moved deep into it. The ends stay free, and another route remains."""
    for case in _chained(layout, apart, rng):
        motion = plan(case.scene, replace(case.request, planner="rrt_connect")).trajectory
        assert motion is not None
        route, space = as_route(motion.positions), Space(case.scene, case.request.group)
        for _ in range(30):
            link, cube = rng.choice([body.name for body in space.arm.bodies[3:]]), f"cube_{rng.integers(4)}"
            centre = space.pose(link, route[rng.integers(12, 36)])[:3, 3] + rng.normal(0, 0.05, 3)
            moved = case.scene.with_object(cube, case.scene.objects[cube].shapes, centre)
            if (after := Space(moved, space.arm.group.name)).contacts(route[0]) or after.contacts(route[-1]):
                continue
            room = after.clearance(route, 0.01, -np.inf)[0]
            blocked = (~after.free(route)).mean() >= BLOCKED_SHARE and room.min() < -BLOCKED_DEPTH
            if blocked and not _yields(problem := Problem(moved, case.request), route) and _solvable(problem):
                yield Case(moved, replace(case.request, seeds=[Seed(space.joints, motion.positions)]))
                break


class Task(NamedTuple):
    robot: str
    layout: Callable[[Scene, Generator], Layout]
    apart: float
    queries: Callable[[Layout, float, Generator], Iterator[Case]] = _chained
    scenes: int = 50
    each: int = 20  # problems in a scene
    step: float = 0.04  # between the states that BIT* checks

    def cases(self, seed: int, index: int) -> list[Case]:
        rng = np.random.default_rng([_HELD_OUT, seed, index])
        layout = self.layout(Scene(worlds.maze_robot() if self.robot == "maze" else bundled_robot(self.robot)), rng)
        return list(itertools.islice(self.queries(layout, self.apart, rng), self.each))


def _more_cubes(scene: Scene, rng: Generator) -> Layout:
    return worlds.cube_scene(scene, rng, 1 if worlds.is_dual(scene) else int(rng.integers(1, 4)))


TASKS = {
    "ring_maze": Task("maze", worlds.ring_maze, 1.0, _ring_cases, 100, 40, 0.02),
    "maze_6": Task("maze", worlds.square_maze, 3.5, step=0.02),
    "concave_maze": Task("maze", worlds.concave_maze, 5.0, step=0.02),
    "kuka": Task("kuka", worlds.cube_scene, 4 * math.pi),
    "kuka_more": Task("kuka", _more_cubes, 4 * math.pi),
    "kuka_repair": Task("kuka", worlds.cube_scene, 4 * math.pi, _invalidated),
    "dual_kuka": Task("dual_kuka", worlds.cube_scene, 8 * math.pi, step=0.06),
    "dual_kuka_more": Task("dual_kuka", _more_cubes, 8 * math.pi, step=0.06),
    "dual_kuka_meshes": Task("dual_kuka", mesh_scene, 8 * math.pi, step=0.06),
}
