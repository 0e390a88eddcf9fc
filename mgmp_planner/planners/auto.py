"""The default planner. The longer a detour, the more work it spends on finding a shorter one."""

import itertools
import time
from collections.abc import Iterator

from ..arrays import Array
from ..problem.problem import Path, Problem
from . import rrt_connect
from .descent import curve, last_moment
from .sampler import sample_path
from .shortest import detour, shorter

LEAST_DETOUR = 0.02  # radians: no further attempt could gain more than this


def _taut(problem: Problem, route: Array, thorough: bool) -> Array | None:
    extra = detour(route)
    return rrt_connect.smoothed(problem, route, int(6 + 2 * extra) + 8 * thorough, min(0.25 + 0.15 * extra, 0.5))


def _sampled(problem: Problem) -> Iterator[Array]:
    for seed in itertools.chain(problem.seeds, itertools.repeat(None)):
        with problem.stage("search"):
            route = sample_path(problem, seed=seed)
            assert route is not None
        with problem.stage("shortcut"):
            route = shorter(problem, route)
        yield route


def plan(problem: Problem) -> Iterator[Path]:
    found = [Path(seed, "auto", "from the request's seed") for seed in problem.seeds]
    found = [path for path in found if problem.blocked_at(path.waypoints, extra=0.0) is None]
    costs, attempts = [problem.cost(path.waypoints) for path in found], problem.request.attempts
    for attempt, route in enumerate(_sampled(problem), 1):
        if (controls := _taut(problem, route, attempts > 1)) is not None:
            found.append(Path(controls, "rrt_connect"))
            costs.append(problem.cost(curve(controls)) if attempts > 1 or len(found) > 1 else 0.0)
        if attempt >= attempts or detour(route) < LEAST_DETOUR or time.monotonic() > last_moment(problem):
            yield from (found[index] for index in sorted(range(len(found)), key=costs.__getitem__))
            yield Path(route, "rrt_connect")
            break
    problem.world.set(prove_edges=True)  # something thin slipped between the sampled states
    yield from rrt_connect.plan(problem)
