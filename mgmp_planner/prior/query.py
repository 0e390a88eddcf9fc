"""MGMP for one start and one goal state. Limbs are searched apart, so that their chances add, and then together."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..kernels.edges import looks_free
from ..planners.splines import curve
from ..planners.taut import nudged
from ..problem.problem import Problem, Progress
from .candidates import Candidates, Objective
from .curves import as_route
from .library import Fit
from .proposals import AT_ONCE, GRADUAL, Proposer
from .search import Method, polish, search_round, shake
from .views import Observer

MOST_SUBSETS, SCOUTS = 2, 3
HEATS = (0.9, 1.0, 1.4)  # of successive batches: a query that the prior misjudges needs its second thoughts
SETTLED, SETTLING_STEPS = 4, 10  # the best candidates that are moved clear on exact geometry, after the polish
SHALLOW = 5.0  # margins: a deeper contact is not settled


class _Part(NamedTuple):
    """A limb, or the whole group."""

    variables: slice
    objective: Objective
    proposer: Proposer


class Query:
    """Stops improving candidates once `enough` of them are free."""

    def __init__(
        self, problem: Problem, fit: Fit, observer: Observer, goal: Array, method: Method, enough: int = 1
    ) -> None:
        self.problem, self.method, self.enough, ends = problem, method, enough, np.array([problem.start, goal])
        self._kept: dict[int, Candidates] = {}  # for each limb, its last batch that had a free route
        space, prior, self._batches = problem.space, fit.prior, 0
        proposer = Proposer.seeing(prior, observer.views(problem.start, goal, MOST_SUBSETS))
        columns, signs = (np.array([getattr(limb, name) for limb in fit.limbs]) for name in ("columns", "signs"))
        limits, worlds = np.array([space.lower, space.upper]), (problem.world, observer.world)
        self.whole = _Part(slice(None), Objective(prior, columns, signs, ends, limits, worlds), proposer)
        self.limbs: list[_Part] = []
        if len(problem.limbs) == len(fit.limbs):
            for index, (limb, (own, world)) in enumerate(zip(space.arm.limbs, problem.limbs, strict=True)):
                worlds, joints = (world, limb.alone(observer.world, *limits)), columns[[index]] - own.start
                objective = Objective(prior, joints, signs[[index]], ends[:, own], limits[:, own], worlds)
                self.limbs.append(_Part(own, objective, proposer.of_limb(index)))

    @property
    def _scouting(self) -> bool:
        """When any one route will do, a few hasty candidates go first: they mostly find it, and far sooner."""
        any_will_do = self.enough == 1 and self.problem.request.attempts == 1
        return self._batches <= 1 and any_will_do and not self.whole.objective.prior.imitates

    @property
    def _count(self) -> int:
        return min(self.problem.settings.candidates, SCOUTS) if self._scouting else self.problem.settings.candidates

    def _show(self, step: str, part: _Part, candidates: Candidates, before: Array | None = None) -> None:
        if self.problem.watcher:
            routes = np.repeat(self.whole.objective.line[None], len(candidates.routes), axis=0)
            routes[..., part.variables] = candidates.routes
            changed = None if before is None else np.abs(candidates.routes - before).max(axis=2) > 0.02
            self.problem.watcher(Progress(step, routes, candidates.costs.copy(), changed))

    def _settle(self, objective: Objective, candidates: Candidates) -> None:
        """The sketch's spheres cannot thread a gap of millimetres, so exact geometry has the last word."""
        hopeful = np.flatnonzero(~candidates.free & (candidates.depths.max(axis=1) < SHALLOW))
        for index in hopeful[candidates.costs[hopeful].argsort()][:SETTLED]:
            route = as_route(curve(nudged(self.problem, objective.world, candidates.routes[index], SETTLING_STEPS)))
            if looks_free(objective.world, route):
                candidates.residuals[index] += route - candidates.routes[index]
                candidates.routes[index], candidates.free[index] = route, True
                if candidates.free.sum() >= self.enough:
                    return

    def _improved(self, part: _Part, candidates: Candidates) -> Candidates:
        problem, enough = self.problem, min(self.enough, len(candidates.free))
        self._show("candidates", part, candidates)
        for _ in range(self.method.rounds):
            problem.budget.check("searching tokens")
            if candidates.free.sum() >= enough:
                break
            before = candidates.routes.copy()
            with problem.stage("token_search"):
                search_round(part.objective, part.proposer, candidates, self.method, problem.rng)
            self._show("token_search", part, candidates, before)
        if candidates.free.sum() < enough and self.method.polish:
            problem.budget.check("polishing")
            with problem.stage("polish"):
                polish(part.objective, candidates, self.method.polish)
                if candidates.free.sum() < enough:
                    self._settle(part.objective, candidates)
            self._show("polish", part, candidates)
        return candidates.best_first()

    def _drawn(self, part: _Part) -> Candidates:
        self.problem.budget.check("drawing candidates")
        with self.problem.stage("generate"):
            passes, heat = AT_ONCE if self._scouting else GRADUAL, HEATS[(self._batches - 1) % len(HEATS)]
            candidates = part.objective.from_tokens(*part.proposer.draw(self._count, self.problem.rng, passes, heat))
        return self._improved(part, candidates)

    def _together(self, limbs: list[Candidates]) -> Candidates:
        """Each limb's free routes in turn beside the others', or with `enough` for all, each beside its equal."""
        count = self._count
        routes = np.empty((count, *self.whole.objective.line.shape))
        for index, (part, own) in enumerate(zip(self.limbs, limbs, strict=True)):
            choices = count if self.enough >= count else max(int(own.free.sum()), 1)
            turns = np.arange(count) + index * (np.arange(count) // choices)
            routes[..., part.variables] = own.routes[turns % choices]
        return self._improved(self.whole, self.whole.objective.from_routes(routes))

    def batch(self) -> Candidates | None:
        """New candidates, the best first. None if a limb still has no free route of its own."""
        self._batches += 1
        if not self.limbs:
            return self._drawn(self.whole)
        for index, part in enumerate(self.limbs):
            if index not in self._kept and (drawn := self._drawn(part)).free.any():
                self._kept[index] = drawn
        if len(self._kept) < len(self.limbs):
            return None
        candidates = self._together([self._kept[index] for index in range(len(self.limbs))])
        del self._kept[self._batches % len(self.limbs)]
        return candidates

    def _repairs(self, part: _Part, route: Array) -> Iterator[Candidates]:
        """Most of a batch is shaken loose before the search. If any route will do, unshaken scouts go first."""
        count, given = self.problem.settings.candidates, part.objective.from_routes(route[None])
        if self.enough == 1:
            yield self._improved(part, given.take(np.zeros(min(count, 2 * SCOUTS), int)))
        candidates = given.take(np.zeros(count, int))
        while True:
            if self.method.rounds:
                with self.problem.stage("token_search"):
                    shake(part.objective, part.proposer, candidates, np.arange(count // 4, count), self.problem.rng)
            yield (candidates := self._improved(part, candidates))
            candidates.free[:] = False  # whoever asks for more could not use them

    def repairs(self, polyline: Array) -> Iterator[Candidates]:
        """Batches without end that descend from this route's tokens."""
        route = as_route(polyline)
        for part in self.limbs:
            for candidates in itertools.islice(self._repairs(part, route[:, part.variables].copy()), 20):
                if candidates.free[0]:
                    route[:, part.variables] = candidates.routes[0]
                    break
        return self._repairs(self.whole, route)
