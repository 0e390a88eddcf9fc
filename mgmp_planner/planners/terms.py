"""The one list of cost terms that the optimisers lower. A term gives a cost for each state, and its gradient."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..arrays import Array
from ..problem.space import Space


class Term(Protocol):
    def values(self, states: Array) -> Array: ...
    def linearised(self, states: Array) -> tuple[Array, Array]: ...


@dataclass
class Obstacles:
    """CHOMP's two-piece cost. Spheres, which are quicker but fatter, stand in for the links beyond `exact_below`."""

    space: Space
    margin: float
    exact_below: float = np.inf

    def values(self, states: Array) -> Array:
        return self.linearised(states)[0]

    def linearised(self, states: Array) -> tuple[Array, Array]:
        return self.space.obstacle_cost(states, self.margin, self.exact_below)


def smoothness_matrix(spans: Array, stiffness: float) -> Array:
    """For points this far apart in time: A, where trace(points' A points) sums the squared speeds and bends."""
    velocity = np.diff(np.eye(len(spans) + 1), axis=0) / spans[:, None]
    bending = np.diff(velocity, axis=0)
    return velocity.T @ (velocity * spans[:, None]) + stiffness * bending.T @ bending


def smoothness(matrix: Array, points: Array) -> tuple[Array, Array]:
    """The cost of paths shaped (..., point, joint), and its gradient."""
    pull = matrix @ points
    return (points * pull).sum(axis=(-2, -1)), 2.0 * pull
