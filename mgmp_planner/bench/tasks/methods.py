"""What is run on each of a task's problems: MGMP, its ablations, and the baselines."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...kernels.shortcut import path_length
from ...pipeline import plan
from ...planners.mgmp import batches
from ...planners.splines import even_basis
from ...prior.curves import PHASES, as_route, fade, line
from ...prior.library import best_fit
from ...prior.model import Prior
from ...prior.search import PROPOSALS, Method
from ...problem.problem import Problem
from ...problem.request import Seed
from ...settings import Settings
from ...warm import warm_up
from ..ompl_peer import first_path, our_check
from .bullet import bullet_check
from .cases import Case

CHANGED = 0.1  # radians from the old route, beyond which a waypoint counts as changed
NOISE = 0.2  # of each joint's range, in the middle of a noisy line


class Trial(NamedTuple):
    case: Case  # with the time allowed
    settings: Settings
    step: float


class Outcome(NamedTuple):
    solved: bool
    seconds: float
    length: float = math.nan
    valid: float = math.nan  # the share of the candidates
    deviation: float = math.nan  # the mean, from the route that was repaired
    span: float = math.nan  # the longest changed stretch, as a share of the route
    duration: float = math.nan


def _outcome(trial: Trial, seconds: float, path: Array | None, valid: float = math.nan) -> Outcome:
    if path is None:
        return Outcome(False, seconds, valid=valid)
    outcome = Outcome(True, seconds, path_length(np.ascontiguousarray(path)), valid)
    for seed in trial.case.request.seeds:
        strays = np.linalg.norm(as_route(path) - as_route(seed.waypoints), axis=1)
        longest = np.diff(np.flatnonzero(np.concatenate([[True], strays <= CHANGED, [True]]))).max() - 1
        outcome = outcome._replace(deviation=strays.mean(), span=longest / len(strays))
    return outcome


def _planner(name: str, trial: Trial) -> Outcome:
    """An optimiser gets no help from the sampler: it has the route to repair, or else the line and 19 guesses."""
    scene, request = trial.case
    settings = replace(trial.settings, starts="seed" if request.seeds else "line,guesses,seed", guesses=19)
    response = plan(scene, replace(request, planner=name), settings)
    if (motion := response.trajectory) is None:
        return Outcome(False, response.planning_time)
    return _outcome(trial, response.planning_time, motion.positions)._replace(duration=motion.duration)


def _auto_without_prior(trial: Trial) -> Outcome:
    return _planner("auto", trial._replace(settings=replace(trial.settings, auto_prior=False)))


def _from_noisy_lines(name: str, trial: Trial) -> Outcome:
    """As the paper starts its optimisers. Our own guesses are picked with a look at the scene."""
    if trial.case.request.seeds:
        return _planner(name, trial)
    problem = Problem(*trial.case, trial.settings)
    space = problem.space
    bends = problem.rng.normal(0, NOISE * (space.upper - space.lower), (20, 5, space.dof))
    routes = line(problem.start, problem.goals[0]) + fade(PHASES)[:, None] * (even_basis(5, len(PHASES)) @ bends)
    request = replace(trial.case.request, seeds=[Seed(space.joints, route) for route in routes])
    outcome = _planner(name, trial._replace(case=Case(trial.case.scene, request)))
    return outcome._replace(deviation=math.nan, span=math.nan)


def _straight(trial: Trial) -> Outcome:
    problem = Problem(*trial.case, trial.settings)
    ends = np.array([problem.start, problem.goals[0]])
    free = problem.blocked_at(ends) is None
    return _outcome(trial, problem.budget.elapsed, ends if free else None)


@cache
def _untrained(prior: Prior) -> Prior:
    return prior.untrained()


def _one_batch(method: Method, trial: Trial, trained: bool = True) -> Outcome:
    """The paper's protocol: all the candidates are refined once, and any that is proved free is a success."""
    warm_up(trial.case.scene.robot, ["mgmp"], trial.settings)
    began, problem = time.monotonic(), Problem(trial.case.scene, replace(trial.case.request, time=60.0), trial.settings)
    fit = best_fit(problem.space.arm, trial.settings.priors)
    fit = fit if trained else fit._replace(prior=_untrained(fit.prior))
    batch = next(batches(problem, fit, method, trial.settings.candidates))
    valid = [] if batch is None else [route for route in batch.routes[batch.free] if problem.blocked_at(route) is None]
    return _outcome(
        trial, time.monotonic() - began, valid[0] if valid else None, len(valid) / trial.settings.candidates
    )


def _bit_star(trial: Trial, bullet: bool) -> Outcome:
    problem = Problem(*trial.case, trial.settings)
    check = bullet_check(problem.scene, problem.space.joints) if bullet else our_check(problem)
    return _outcome(trial, *first_path(problem, "BITstar", check, trial.step, trial.case.request.time))


Runner = Callable[[Trial], Outcome]
BASELINES: dict[str, Runner] = {
    "line": _straight,
    **{name: partial(_planner, name) for name in ("chomp", "stomp", "trajopt", "rrt_connect")},
    "chomp_noisy_lines": partial(_from_noisy_lines, "chomp"),
    "bit_star": partial(_bit_star, bullet=False),
    "bit_star_pybullet": partial(_bit_star, bullet=True),
}
ABLATIONS: dict[str, Runner] = {
    "no_search": partial(_one_batch, Method(rounds=0, polish=0)),
    "no_polish": partial(_one_batch, Method(polish=0)),
    "embeddings_only": partial(_one_batch, Method(rounds=0, polish=30)),
    "confidence_only": partial(_one_batch, Method(by_geometry=False)),
    "geometry_only": partial(_one_batch, Method(by_confidence=False)),
    "probability_only": partial(_one_batch, Method(screened=False)),
    "exhaustive": partial(_one_batch, Method(verified=PROPOSALS)),
    "untrained": partial(_one_batch, Method(), trained=False),
}
METHODS: dict[str, Runner] = {
    "auto": partial(_planner, "auto"),
    "auto_without_prior": _auto_without_prior,
    "mgmp": partial(_planner, "mgmp"),
    "one_batch": partial(_one_batch, Method()),
    **BASELINES,
    **ABLATIONS,
}
