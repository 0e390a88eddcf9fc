"""What every planner receives, and what it gives back."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ..arrays import Array
from ..deadline import in_time
from ..errors import ErrorCode, InputError, PlanningError
from ..kernels import edges, proof
from ..kernels.memory import Table
from ..kernels.shortcut import path_length, resample
from ..kernels.tables import World
from ..scene.scene import Scene
from ..settings import Settings
from .budget import Budget
from .constraints import ConstraintSet
from .custom import PROOF_SPACING, SEARCH_SPACING, BoundFunction
from .goals import GoalSampler, contact_error
from .request import Request, Seed
from .space import Space

MOST_GOALS = 8
COST_SAMPLES = 128
GOAL_SHARE = 0.25
_LOOKING = "looking for a goal state"
MOST_DRAWS = 24  # of each goal, before it counts as having no solution


@dataclass(frozen=True, eq=False)
class Path:
    """An untimed route from the start to a goal, shaped (waypoint, joint). Its corners are rounded later."""

    waypoints: Array
    planner: str = ""  # if it is not the one that was asked for
    note: str = ""  # for the response's message, such as which start worked
    weighed: bool = False  # the planner has lowered the request's costs; otherwise the pipeline does


@dataclass(frozen=True, eq=False)
class Progress:
    """One iteration of a planner, for a viewer or a plot. The arrays are the watcher's to keep."""

    step: str  # such as "chomp", "candidates" or "token_search"
    paths: Array  # (path, waypoint, joint)
    costs: Array  # (path,)
    changed: Array | None = None  # (path, waypoint): true on the stretch that this iteration redrew


Watcher: TypeAlias = Callable[[Progress], None]


class Problem:
    """Raises PlanningError if the start is invalid or no goal state can be found.

    `goals` holds free goal states, shaped (goal, joint), the nearest first. `stages` collects seconds by stage.
    A planner that iterates reports each iteration to `watcher`, if there is one.
    """

    watcher: Watcher | None = None

    def __init__(
        self, scene: Scene, request: Request, settings: Settings | None = None, budget: Budget | None = None
    ) -> None:
        self.request, self.settings = request, settings or Settings()
        self.budget = budget or Budget(request.time)
        self.stages: dict[str, float] = {}
        with self.stage("field"):
            self.scene = scene.with_positions(request.start) if request.start else scene
            self.space = Space(self.scene, request.group, self.budget, self.settings.resolution)
        self.world, self.start = self.space.world, self.space.current
        self.costs = [(cost.weight, BoundFunction(self.space, cost)) for cost in request.costs if cost.weight]
        self.world.set(random=self.settings.seed)
        self.limits = self.space.arm.limits * [[request.velocity_scaling], [request.acceleration_scaling], [1.0]]
        with self.stage("goals"):
            if not request.goal or not all(request.alternatives):
                raise InputError("a goal has no constraints", ErrorCode.INVALID_GOAL_CONSTRAINTS)
            goals = in_time((request.goal, *request.alternatives), _LOOKING)
            self.goal_constraints = [ConstraintSet(self.space, goal) for goal in goals]
            self.path_constraints = ConstraintSet(self.space, request.path_constraints)
            seeds = [self._seed_waypoints(seed) for seed in request.seeds]
            self._accept_start()
            self._samplers = self._new_samplers()
            self._find_goals()
            self.seeds = [self._pinned(seed) for seed in seeds]  # routes from the start to a goal state
        self._search_began = time.monotonic()

    def _accept_start(self) -> None:
        space, path = self.space, self.path_constraints
        excess = np.maximum(space.lower - self.start, self.start - space.upper)
        if excess[j := excess.argmax()] > self.settings.limit_tolerance:
            limits = f"{space.lower[j]:.4f} to {space.upper[j]:.4f}"
            message = f"the start has {space.joints[j]} at {self.start[j]:.4f}, outside its limits {limits}"
            raise PlanningError(message, ErrorCode.START_STATE_INVALID)
        if error := contact_error(space, self.start, "the start is in collision", ErrorCode.START_STATE_IN_COLLISION):
            raise error
        if self.request.path_constraints:
            if fault := path.fault(self.start):
                message = f"the start breaks a path constraint: {fault}"
                raise PlanningError(message, ErrorCode.START_STATE_VIOLATES_PATH_CONSTRAINTS)
            np.maximum(space.lower, path.lower, out=space.lower)
            np.minimum(space.upper, path.upper, out=space.upper)
            self.hold_to(path)

    def hold_to(self, constraints: ConstraintSet) -> None:
        """From now on these are the path constraints that every check, and the certifier, applies."""
        self.path_constraints = constraints
        self.world.set(constraints=constraints.table, constraint_count=len(constraints.table))

    def _new_samplers(self) -> list[GoalSampler]:
        return [GoalSampler(goal, self.path_constraints) for goal in in_time(self.goal_constraints, _LOOKING)]

    def _draw(self, rounds: int) -> list[Array]:
        """From each alternative in turn. Once any has a state, the rest get only a share of the time."""
        found: list[Array] = []
        enough = (1 - GOAL_SHARE) * self.budget.remaining
        for _ in range(rounds):
            for sampler in self._samplers:
                found += sampler.draw()
                if self.budget.remaining < (enough if found else 0.0) or self.budget.cancelled:
                    return found
            if found:
                break
        return found

    def _find_goals(self) -> None:
        clearance, space = self.settings.clearance, self.space
        found = []
        if clearance:  # first look for goal states that leave the clearance whole
            space.keep_clearance(clearance, self.start)
            found = self._draw(2)
        if not found:
            if clearance:
                space.keep_clearance(0.0, self.start)
                self._samplers = self._new_samplers()
            found = self._draw(MOST_DRAWS)
            if not found:
                failures = [sampler.failure for sampler in self._samplers if sampler.failure]
                if self.budget.cancelled or len(failures) < len(self._samplers):
                    self.budget.check(_LOOKING)
                reasons = "; ".join(list(dict.fromkeys(map(str, failures)))[:MOST_GOALS])
                raise failures[0].reworded(reasons)
            if clearance:
                found = list(self._nearest(found)[:1])
                space.keep_clearance(clearance, np.array([self.start, *found]))
        self.goals = self._nearest(found)
        np.minimum(space.lower, self.start, out=space.lower)  # a start a hair past a limit is not moved
        np.maximum(space.upper, self.start, out=space.upper)

    def _nearest(self, states: list[Array]) -> Array:
        kept: list[Array] = []
        for q in sorted(states, key=lambda q: math.dist(q, self.start)):
            if len(kept) < MOST_GOALS and all(math.dist(q, other) > 0.2 for other in kept):
                kept.append(q)
        return np.array(kept)

    def more_goals(self) -> bool:
        """Look for other goal states, for when those at hand seem cut off. True if `goals` has changed."""
        found = self._draw(1)
        for j in np.flatnonzero(self.space.arm.wraps):  # the long way round
            found.append(self.goals[0].copy())
            found[-1][j] += math.copysign(math.tau, self.start[j] - self.goals[0, j])
        found = [
            q
            for q in found
            if np.linalg.norm(self.goals - q, axis=1).min() > 0.2 and self.within_limits(q) and self.space.free(q)
        ]
        if found and len(self.goals) < 16 * MOST_GOALS:
            self.goals = np.concatenate([self.goals, self._nearest(found)])
            return True
        return False

    def _seed_waypoints(self, seed: Seed) -> Array:
        for name in seed.joints:
            self.scene.robot.joint(name)
        return seed.in_order(self.space.joints, "a seed trajectory")

    def _pinned(self, waypoints: Array) -> Array:
        """Made to begin at the start, and to end at a goal state: its own end, if that is one."""
        wraps = self.space.arm.wraps
        waypoints = np.concatenate([self.start[None], waypoints])
        waypoints[:, wraps] = np.unwrap(waypoints[:, wraps], axis=0)
        waypoints = waypoints.clip(self.space.lower, self.space.upper)
        end = waypoints[-1]
        if self.meets_goal(end) and not self.path_constraints.fault(end) and not self.space.contacts(end):
            return waypoints
        return np.concatenate([waypoints, self.goals[None, np.linalg.norm(self.goals - end, axis=1).argmin()]])

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.settings.seed)

    @cached_property
    def limbs(self) -> list[tuple[slice, Table[World]]]:
        """The variables and world of each part that can be planned apart; none under spatial path constraints."""
        space, limbs = self.space, [] if len(self.path_constraints.table) else self.space.arm.limbs
        return [(limb.variables, limb.alone(self.world, space.lower, space.upper)) for limb in limbs]

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self.stages[name] = self.stages.get(name, 0.0) + time.monotonic() - began

    def found_first_path(self) -> None:
        """Note the time to the first collision-free path, unless it is already known."""
        self.stages.setdefault("first_path", time.monotonic() - self._search_began)

    def within_limits(self, states: Array) -> bool:
        return bool(((states >= self.space.lower) & (states <= self.space.upper)).all())

    def meets_goal(self, q: Array) -> bool:
        return any(not goal.fault(q) for goal in self.goal_constraints)

    def cost(self, waypoints: Array) -> float:
        """What planners lower: a polyline's length, plus the request's costs, weighted and integrated along it."""
        waypoints = self.space.arm.chain.states(waypoints)
        total = path_length(waypoints)
        if self.costs:
            states = resample(waypoints, (np.arange(COST_SAMPLES) + 0.5) / COST_SAMPLES)
            total *= 1.0 + sum(weight * float(cost.values(states).mean()) for weight, cost in self.costs)
        return total

    def looks_free(self, waypoints: Array) -> bool:
        """A quick check of a polyline at sampled states, path constraints included."""
        return edges.looks_free(self.world, self.space.arm.chain.states(waypoints))

    def proves(self, waypoints: Array) -> bool:
        """Whether the certifier would pass a polyline. Unlike the search, it asks for no room to spare."""
        return self.blocked_at(waypoints, extra=0.0) is None

    def blocked_at(self, controls: Array, degree: int = 1, extra: float = edges.SEARCH_EXTRA) -> float | None:
        """None if a polyline, or a chain of Bézier curves, is proved clear and within the path constraints.

        Otherwise the segment's index plus the parameter of a point that is not.
        """
        verdict = proof.prove_chain(self.world, self.space.arm.chain.states(controls), degree, extra)
        if verdict == proof.INTERRUPTED:
            self.budget.check("proving a path free")
        if verdict != proof.PROVED:
            return verdict
        for constraint in self.path_constraints.custom:
            if (
                place := constraint.broken_at(controls, degree, SEARCH_SPACING if extra else PROOF_SPACING)
            ) is not None:
                return place
        return None
