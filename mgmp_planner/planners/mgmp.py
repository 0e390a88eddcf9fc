"""MGMP: a masked transformer draws routes as tokens, and geometry-guided search mends them. It uses no sampler."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..prior.candidates import Candidates
from ..prior.library import Fit, best_fit, fits
from ..prior.query import Query
from ..prior.search import Method
from ..prior.views import Observer, rehearse_kernels
from ..problem.arm import arm_for
from ..problem.problem import Path, Problem
from ..robot.model import Robot
from ..scene.scene import Scene
from ..settings import Settings
from ..warm import rehearsal
from .rrt_connect import PULLS, smoothed

FINISHED = 3  # of a batch's free routes, before the next batch is drawn
MORE_GOALS = 6  # batches between looks for other goal states
MOST_ATTEMPTS = 10
_MGMP = Method()


def fits_for(robot: Robot, group: str, settings: Settings) -> list[Fit]:
    try:
        arm = arm_for(Scene(robot), group)
    except InputError:  # a group that cannot be planned for must not hold up the others
        return []
    return fits(arm, settings.priors)


def _observer(problem: Problem, fit: Fit) -> Observer:
    with problem.stage("view"):
        return Observer(problem.space, fit.limbs, fit.prior.lens)


def _query(problem: Problem, fit: Fit, observer: Observer, goal: Array, method: Method, enough: int) -> Query:
    with problem.stage("view"):
        return Query(problem, fit, observer, goal, method, enough)


def batches(problem: Problem, fit: Fit, method: Method = _MGMP, enough: int = 1) -> Iterator[Candidates | None]:
    """Without end: repairs of the request's seeds if it has any, and otherwise new routes to each goal in turn."""
    observer = _observer(problem, fit)
    if problem.seeds:
        repairs = [_query(problem, fit, observer, seed[-1], method, enough).repairs(seed) for seed in problem.seeds]
        yield from map(next, itertools.cycle(repairs))
    queries: dict[int, Query] = {}
    for number in itertools.count():
        if number % MORE_GOALS == MORE_GOALS - 1:
            problem.more_goals()
        if (index := number % len(problem.goals)) not in queries:
            queries[index] = _query(problem, fit, observer, problem.goals[index], method, enough)
        yield queries[index].batch()


def _free_routes(problem: Problem, stream: Iterator[Candidates | None], attempts: int) -> list[Array]:
    """The cheapest few of at least this many batches."""
    routes: list[Array] = []
    for number, batch in enumerate(stream, 1):
        routes += [] if batch is None else list(batch.routes[batch.free][:FINISHED])
        if routes:
            problem.found_first_path()
            if number >= attempts or problem.budget.remaining < 2 * problem.budget.elapsed / number + 0.02:
                break
    return sorted(routes, key=problem.cost)[:FINISHED] if attempts > 1 or problem.costs else routes


def paths(problem: Problem, fit: Fit, most_batches: int | None = None) -> Iterator[Path]:
    for seed in filter(problem.proves, sorted(problem.seeds, key=problem.cost)):
        yield Path(seed, "mgmp", "from the request's seed, which needed no repair")
    line = np.array([problem.start, problem.goals[0]])
    if not (fit.prior.imitates or problem.seeds) and problem.looks_free(line):
        problem.found_first_path()
        if (controls := smoothed(problem, line)) is not None:
            yield Path(controls, "mgmp", "as a straight line")
    note = f"{'by repairing the seed, ' if problem.seeds else ''}with the prior {fit.path.name}"
    stream = itertools.islice(batches(problem, fit), most_batches)
    while routes := _free_routes(problem, stream, min(problem.request.attempts, MOST_ATTEMPTS)):
        for route in routes:
            if (controls := smoothed(problem, route, 0 if fit.prior.imitates or problem.seeds else PULLS)) is not None:
                yield Path(controls, "mgmp", note)
            yield Path(route, "mgmp", note)


def plan(problem: Problem) -> Iterator[Path]:
    return paths(problem, best_fit(problem.space.arm, problem.settings.priors))


def prepare(robot: Robot, settings: Settings) -> None:
    """Read the priors, and get ready the kernels that only they use."""
    found = [fit for name, group in robot.groups.items() if group.joints for fit in fits_for(robot, name, settings)]
    for fit in found:
        _ = fit.prior.tables, fit.prior.decoder
    if found:
        rehearse_kernels(rehearsal().space)
