"""A path as the optimisers see it: the control points of a quadratic B-spline, and its cost at sampled states."""

import math

import numpy as np

from ..arrays import Array
from ..kernels.shortcut import path_length, resample
from ..problem.problem import Problem
from .splines import bases, spline_of
from .terms import Obstacles, Term, smoothness

SPACING = 0.4  # radians between control points
FEWEST_PIECES, MOST_PIECES = 8, 24
DENSITY = 4  # samples to a piece, before any are added where the proof fails
OBSTACLE_WEIGHT, STRICTER = 20.0, 3.0  # in the first round, and its factor from round to round
LEAST_MARGIN = 0.01  # a narrower obstacle cost gives too little warning


class Objective:
    """Smoothness, which comes to about the length, plus each term times its weight, integrated along the path."""

    def __init__(self, problem: Problem, route: Array, fineness: float = 1.0) -> None:
        route = problem.space.arm.chain.states(route)
        self.problem, self.length = problem, max(path_length(route), 1e-6)
        self.pieces = round(fineness * min(max(math.ceil(self.length / SPACING), FEWEST_PIECES), MOST_PIECES))
        self.spline = spline_of(self.pieces)
        self.first = resample(route, self.spline.shares)
        self.terms: list[tuple[float, Term]] = list(problem.costs)
        self.places = np.empty(0)
        self.watch((np.arange(DENSITY * self.pieces) + 0.5) / DENSITY)
        # Collisions must outweigh the request's costs, however heavy those are.
        self.scale = 1.0 + self.sample_costs(self.first).sum() / self.length if self.terms else 1.0

    def weigh_obstacles(self, round_: int) -> None:
        """Put the obstacle cost in the list. The first round goes by the spheres; later ones are exact and stricter."""
        margin = max(self.problem.settings.margin, LEAST_MARGIN)
        obstacles = Obstacles(self.problem.space, margin, math.inf if round_ else -math.inf)
        self.terms = [(self.scale * OBSTACLE_WEIGHT * STRICTER**round_, obstacles), *self.problem.costs]

    def watch(self, places: Array) -> None:
        """Sample the path at these places too."""
        self.places = np.union1d(self.places, places)
        self.widths = np.diff(np.concatenate([[0.0], (self.places[1:] + self.places[:-1]) / 2, [self.pieces]]))
        self.basis, self.velocity = bases(self.pieces, self.places)

    def smoothness(self, controls: Array) -> tuple[Array, Array]:
        value, gradient = smoothness(self.spline.energy, controls)
        return 0.5 * (value / self.length + self.length), gradient * (0.5 / self.length)

    def values(self, controls: Array) -> Array:
        """For one or more paths."""
        return self.smoothness(controls)[0] + self.sample_costs(controls).sum(axis=-1)

    def sample_costs(self, controls: Array) -> Array:
        """What the terms add at each sample, for one or more paths. It takes no gradient."""
        states, velocities = self.basis @ controls, self.velocity @ controls
        total = np.zeros(states.shape[:-1])
        for weight, term in self.terms:
            total += weight * term.values(states.reshape(-1, states.shape[-1])).reshape(total.shape)
        return total * self.widths * np.sqrt((velocities * velocities).sum(axis=-1))

    def linearised(self, controls: Array) -> tuple[float, Array]:
        """The cost and its gradient. Weighing by arc length keeps the path from hurrying through what costs much."""
        value, gradient = self.smoothness(controls)
        if not self.terms:
            return float(value), gradient
        states, velocities = self.basis @ controls, self.velocity @ controls
        speeds = np.sqrt((velocities * velocities).sum(axis=1)) + 1e-12
        for weight, term in self.terms:
            costs, slopes = term.linearised(states)
            weights = weight * self.widths
            value += costs @ (weights * speeds)
            gradient += (self.basis.T * (weights * speeds)) @ slopes
            gradient += (self.velocity.T * (weights * costs / speeds)) @ velocities
        return float(value), gradient
