"""What an optimiser starts from, and how it falls back from one start to the next."""

import itertools
import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import PlanningError
from ..problem.problem import Path, Problem
from ..recent import Recent
from ..robot.model import Robot
from ..settings import Settings
from ..warm import rehearsal
from .convex import rows_at
from .descent import Method, descend, last_moment
from .guesses import guesses
from .objective import Objective
from .rrt_connect import sampled_route, smoothed
from .splines import curve

BEFORE_SAMPLER = 0.4  # the share of the time that the starts before the sampler may take
AFTER_SAMPLER = 0.6  # of what is left, for optimising its path: that path itself must still be finished in time
MOST_ATTEMPTS = 10
GOOD_ENOUGH = 1.15  # times the straight line's length: further attempts could gain little
LIKE = 0.5  # radians in any joint, between the ends of like requests
REMEMBERED = 64  # answers, for each group of each robot
_answers: Recent[tuple[Array, ...]] = Recent(32)


class Start(NamedTuple):
    route: Array
    origin: str  # for the response's message
    valid: bool = False  # proved so; then nothing worse is returned
    gently: bool = False  # it already goes a chosen way, which a coarse first round could lose


def _given(problem: Problem, route: Array, origin: str) -> list[Start]:
    if problem.proves(route):
        return [Start(route, origin, valid=True, gently=True)]
    return [Start(route, origin, gently=True), Start(route, origin)]


def _remember(problem: Problem, waypoints: Array) -> None:
    key = problem.scene.robot, problem.request.group
    _answers.put(key, (waypoints, *(_answers.find(key) or ()))[:REMEMBERED])


def _last(problem: Problem) -> list[Start]:
    """The newest answer with like ends, joined to the new ones or, if that is blocked, bent evenly to reach them."""
    for old in _answers.find((problem.scene.robot, problem.request.group)) or ():
        goal = problem.goals[np.linalg.norm(problem.goals - old[-1], axis=1).argmin()]
        if np.abs(old[[0, -1]] - [problem.start, goal]).max() <= LIKE:
            if not problem.looks_free(route := np.concatenate([[problem.start], old, [goal]])):
                route = old + np.linspace(problem.start - old[0], goal - old[-1], len(old))
                route[0], route[-1] = problem.start, goal
            route = route.clip(problem.space.lower, problem.space.upper)
            return _given(problem, route, "the last answer to a like request")
    return []


def _starts(problem: Problem, kind: str, endless: bool) -> Iterator[Start]:
    if kind == "seed":
        seeds = [start for seed in problem.seeds for start in _given(problem, seed, "the request's seed")]
        yield from sorted(seeds, key=lambda seed: (not seed.valid, problem.cost(seed.route)))
    elif kind == "last":
        yield from _last(problem)
    elif kind == "line":
        line = np.array([problem.start, problem.goals[0]])
        free = problem.looks_free(line) and problem.blocked_at(line) is None
        yield Start(line, "the straight line", valid=free, gently=free)
    else:
        routes = itertools.islice(guesses(problem), None if endless else problem.settings.guesses)
        yield from (Start(route, f"guess {number}") for number, route in enumerate(routes, 1))


def _paths_from(problem: Problem, method: Method, start: Start, until: float) -> Iterator[tuple[float, Path]]:
    """With their costs: the optimiser's result, if it has one, and the start itself, if it is valid."""
    note, best = f"from {start.origin}", start.valid and len(start.route) == 2 and not problem.costs
    if not best and (controls := descend(problem, method, start.route, until, start.gently)) is not None:
        yield problem.cost(curve(controls)), Path(controls, note=note, weighed=True)
    if start.valid:
        yield problem.cost(start.route), Path(start.route, note=note if best else f"{note}, which it left as it was")


def _with_sampler(problem: Problem, method: Method) -> Iterator[Path]:
    """Goes on until the time is up."""
    while True:
        route = sampled_route(problem)
        until = min(last_moment(problem), time.monotonic() + AFTER_SAMPLER * problem.budget.remaining)
        if (controls := descend(problem, method, route, until, gently=True)) is not None:
            yield Path(controls, note="from the sampler's path", weighed=True)
        for waypoints in (smoothed(problem, route), route):
            if waypoints is not None:
                yield Path(waypoints, "rrt_connect", f"as {method.name} got stuck, even from the sampler's path")
        problem.world.set(prove_edges=True)  # something thin slipped between the sampled states


def _cheapest_first(found: list[tuple[float, Path]]) -> Iterator[Path]:
    found.sort(key=lambda entry: entry[0])
    while found:
        yield found.pop(0)[1]


def _paths(problem: Problem, method: Method) -> Iterator[Path]:
    order, budget, until = problem.settings.start_order, problem.budget, last_moment(problem)
    if "sampler" in order:  # it never gives up, so nothing comes after it
        order = order[: order.index("sampler") + 1]
        until = min(until, budget.began + BEFORE_SAMPLER * (budget.deadline - budget.began))
    found: list[tuple[float, Path]] = []
    attempts = min(problem.request.attempts, MOST_ATTEMPTS)
    good_enough = GOOD_ENOUGH * math.dist(problem.start, problem.goals[0])
    for index, kind in enumerate(order):
        if kind == "sampler":
            yield from _cheapest_first(found)
            yield from _with_sampler(problem, method)
        for start in _starts(problem, kind, index + 1 == len(order)):
            found += _paths_from(problem, method, start, until)
            attempts, late = attempts - 1, time.monotonic() > until
            if attempts <= 0 or late or any(cost <= good_enough for cost, _ in found):
                yield from _cheapest_first(found)
            if late and order[-1] == "sampler":
                break
    yield from _cheapest_first(found)
    raise PlanningError(f"{method.name} found no valid path from its starts ({', '.join(order)})")


def optimise(problem: Problem, method: Method) -> Iterator[Path]:
    """Try the starts that the settings name, in order. With `attempts` above 1, the cheapest of that many wins."""
    for path in _paths(problem, method):
        if "last" in problem.settings.start_order:
            _remember(problem, curve(path.waypoints) if path.weighed else path.waypoints)
        yield path


def prepare(robot: Robot, settings: Settings) -> None:
    """Get ready the one kernel that only the optimisers use."""
    problem = rehearsal()
    objective = Objective(problem, np.array([problem.start, problem.goals[0]]))
    rows_at(objective, objective.first)
