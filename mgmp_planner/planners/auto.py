"""The default planner. The more a detour costs, the more work it spends on finding a better route."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..kernels.timing import fastest_samples
from ..prior.library import fits, own_fits
from ..prior.search import Method
from ..problem.problem import Path, Problem
from ..robot.model import Robot
from ..settings import Settings
from ..trajectory.smoothing import spline
from . import mgmp, rrt_connect
from .descent import last_moment
from .shortest import detour, shorter
from .splines import curve

LEAST_DETOUR = 0.02  # radians: no further attempt could gain more than this
WORTH_ASKING = 0.2  # seconds that a detour must add to the motion before the prior is asked for another
RETRIES, KEPT = 2, 3  # further routes if the first cannot be smoothed; the best ones, in case one fails its proof
EASY_WORK = 50_000  # if the first route took more, another may never be found
IMITATING_BATCHES = 8  # before a demonstrated style is given up for the sampler
_QUICK = Method(rounds=0)


def prepare(robot: Robot, settings: Settings) -> None:
    if settings.auto_prior:
        mgmp.prepare(robot, settings)


def _seconds(problem: Problem, controls: Array) -> float:
    return fastest_samples(spline(controls), problem.limits, 1)[1]


def _taut(problem: Problem, route: Array) -> Array | None:
    extra = detour(route)
    pulls = int(6 + 2 * extra) + 8 * (problem.request.attempts > 1)
    return rrt_connect.smoothed(problem, route, pulls, min(0.25 + 0.15 * extra, 0.5))


def _from_prior(problem: Problem, controls: Array) -> Path | None:
    """The prior's route, if one fits and the sampler's `controls` leave enough to gain."""
    if not problem.settings.auto_prior or len(controls) == 2:
        return None
    if _seconds(problem, controls) - _seconds(problem, controls[[0, -1]]) < WORTH_ASKING:
        return None
    for fit in fits(problem.space.arm, problem.settings.priors)[:1]:
        batch = next(mgmp.batches(problem, fit, _QUICK))
        if batch is not None and (found := _taut(problem, batch.routes[0])) is not None:
            return Path(found, "mgmp", f"with the prior {fit.path.name}")
    return None


def _in_style(problem: Problem) -> list[Path]:
    """What a prior that was trained on demonstrations finds in half of the time."""
    for fit in own_fits(problem.space.arm, problem.settings.priors)[:1] if problem.settings.auto_prior else ():
        if fit.prior.imitates:
            with problem.budget.optional_until((problem.budget.began + problem.budget.deadline) / 2):
                return list(itertools.islice(mgmp.paths(problem, fit, IMITATING_BATCHES), 1))
    return []


def _best_first(problem: Problem, found: list[Path], seeds: list[Path]) -> list[Path]:
    """By cost times duration, but none before a valid seed that costs less."""
    if len(found) + len(seeds) < 2:
        return found + seeds
    given = [problem.cost(seed.waypoints) for seed in seeds]
    costs = np.array([problem.cost(curve(path.waypoints)) for path in found] + given)
    scores = [cost * _seconds(problem, path.waypoints) for cost, path in zip(costs, found, strict=False)]
    order = np.lexsort((scores + [np.inf] * len(seeds), costs > min(given, default=np.inf)))
    return [(found + seeds)[index] for index in order]


def plan(problem: Problem) -> Iterator[Path]:
    yield from _in_style(problem)
    seeds = [Path(seed, "auto", "from the request's seed") for seed in filter(problem.proves, problem.seeds)]
    seeds_then_none = itertools.chain(problem.seeds, itertools.repeat(None))
    routes = (rrt_connect.sampled_route(problem, seed, shorter) for seed in seeds_then_none)
    controls = _taut(problem, first := next(routes))
    found = [] if controls is None else [Path(controls, "rrt_connect")]
    retries = RETRIES if controls is None and not seeds and problem.world["work"] < EASY_WORK else 0
    if detour(first) > LEAST_DETOUR or retries:
        with problem.budget.optional_until(last_moment(problem)):
            if controls is not None and not problem.seeds:
                found += filter(None, [_from_prior(problem, controls)])
            for route in itertools.islice(routes, max(problem.request.attempts - 1, retries)):
                if (controls := _taut(problem, route)) is not None:
                    found = _best_first(problem, [*found, Path(controls, "rrt_connect")], [])[:KEPT]
                problem.budget.check()
    yield from _best_first(problem, found, seeds)
    yield Path(first, "rrt_connect")
    problem.world.set(prove_edges=True)  # something thin slipped between the sampled states
    yield from rrt_connect.plan(problem)
