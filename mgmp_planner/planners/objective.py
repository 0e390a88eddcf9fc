"""A path as the optimisers see it: the control points of a quadratic B-spline, and its cost at sampled states."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..kernels.shortcut import path_length, resample
from ..problem.problem import Problem
from .terms import Obstacles, Term, smoothness, smoothness_matrix

SPACING = 0.4  # radians between control points
FEWEST_PIECES, MOST_PIECES = 8, 24
DENSITY = 4  # samples to a piece, before any are added where the proof fails
STIFFNESS = 0.5  # the weight of bending against length: a bend forces the arm to slow down
OBSTACLE_WEIGHT, STRICTER = 20.0, 3.0  # in the first round, and its factor from round to round
LEAST_MARGIN = 0.01  # a narrower obstacle cost gives too little warning


class Spline(NamedTuple):
    """What depends on the number of control points alone. The two ends never move."""

    shares: Array  # where the control points lie along a straight line
    energy: Array  # the smoothness matrix, scaled so that a straight line costs its length squared
    compliance: Array  # how the control points yield to a push: the inverse of `energy`
    modes: Array  # (control point, mode): the smoothest shapes first, each of unit energy


@cache
def spline_of(pieces: int) -> Spline:
    spans = np.ones(pieces + 1)
    spans[[0, -1]] = 0.5
    energy = pieces * smoothness_matrix(spans, STIFFNESS)
    stiffnesses, shapes = np.linalg.eigh(energy[1:-1, 1:-1])
    modes = np.pad(shapes * np.sign(shapes[0]) / np.sqrt(stiffnesses), ((1, 1), (0, 0)))
    return Spline(np.append(0.0, spans.cumsum()) / pieces, energy, modes @ modes.T, modes)


def bases(pieces: int, places: Array) -> tuple[Array, Array]:
    """Matrices that take control points to the states, and the velocities, at places between 0 and `pieces`."""
    piece, rows = np.minimum(places.astype(int), pieces - 1), np.arange(len(places))
    u, early, late = places - piece, np.where(piece == 0, 1.0, 0.5), np.where(piece == pieces - 1, 1.0, 0.5)
    matrices = np.zeros((2, len(places), pieces + 2))
    matrices[:, rows, piece] = early * (1 - u) ** 2, -2 * early * (1 - u)
    matrices[:, rows, piece + 2] = late * u * u, 2 * late * u
    matrices[:, rows, piece + 1] = [[1.0], [0.0]] - matrices.sum(axis=2)
    return matrices[0], matrices[1]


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
