"""The convex subproblem: the least move of a path that meets its linearised constraints. DAQP solves it."""

import math
from typing import NamedTuple

import daqp
import numpy as np

from ..arrays import Array
from ..kernels.linearise import state_rows
from .objective import Objective

LOOK_AHEAD = 0.02  # metres beyond the margin within which an obstacle gives a row
RAMP = 0.25  # radians over which a margin grows from an end, which may itself have less
MOST_ROWS = 160  # the tightest are kept, which bounds the time of a solve
PROJECTIONS = 12
_NO_BOUND = 1e30


class Rows(NamedTuple):
    """Each asks that gradient . (the move of its sample) >= shortfall."""

    samples: Array
    gradients: Array
    shortfalls: Array
    spare: Array  # how much of each shortfall is only a wish for room

    @property
    def violation(self) -> float:
        missing = np.maximum(self.shortfalls, 0.0)
        return float(missing @ missing)


def rows_at(objective: Objective, controls: Array, margin: float | None = None) -> Rows:
    """For the path constraints, and for contacts if a margin is given."""
    within = 0.0 if margin is None else margin + LOOK_AHEAD
    states = objective.basis @ controls
    samples, slack, wanted, gradients = state_rows(objective.problem.world, states, within, margin or 0.0)
    places = objective.places[samples]
    from_end = np.minimum(places, objective.pieces - places) * (objective.length / objective.pieces)
    wanted *= np.minimum(1.0, 0.05 + from_end / RAMP)
    return Rows(samples, gradients, wanted - slack, wanted)


def least_move(objective: Objective, controls: Array, rows: Rows, wish: Array, penalty: float) -> Array:
    """The move nearest to `wish` in the smoothness metric that keeps the joint limits.

    A row that is not met adds `penalty` times its squared shortfall, so there is always an answer.
    """
    space, modes = objective.problem.space, objective.spline.modes
    basis = objective.basis[rows.samples]
    needs = rows.shortfalls - ((basis @ wish) * rows.gradients).sum(axis=1)
    kept = np.argsort(-needs, kind="stable")[:MOST_ROWS]
    moved = controls + wish
    room = np.minimum(moved - space.lower, space.upper - moved)
    points, joints = np.nonzero(room[1:-1] < 0.1)
    if not (needs > 0).any() and room.min() >= 0:
        return wish
    points += 1
    pushes = np.concatenate([basis[kept] @ modes, modes[points]])
    directions = np.concatenate([rows.gradients[kept], np.eye(space.dof)[joints]])
    lower = np.concatenate([needs[kept], (space.lower - moved)[points, joints]])
    upper = np.concatenate([np.full(len(kept), _NO_BOUND), (space.upper - moved)[points, joints]])
    size = modes.shape[1] * space.dof
    matrix = np.zeros((len(lower), size + len(kept)))
    matrix[:, :size] = (pushes[:, :, None] * directions[:, None, :]).reshape(-1, size)
    np.fill_diagonal(matrix[: len(kept), size:], penalty**-0.5)
    amounts, _, status, _ = daqp.solve(None, None, matrix, upper, lower, primal_tol=1e-4)
    return wish + modes @ amounts[:size].reshape(-1, space.dof) if status > 0 else 0.0 * wish


def longest(move: Array) -> float:
    """How far the control point goes that goes furthest."""
    return math.sqrt((move * move).sum(axis=1).max())


def capped(move: Array, most: float) -> Array:
    return move * (most / max(longest(move), most))


def held(objective: Objective, controls: Array) -> Array:
    """Moved as little as will bring it within the joint limits and, if a few steps can, the path constraints."""
    problem, space = objective.problem, objective.problem.space
    controls = np.minimum(np.maximum(controls, space.lower), space.upper)
    for _ in range(PROJECTIONS if len(problem.path_constraints.table) else 0):
        rows = rows_at(objective, controls)
        if (rows.shortfalls <= 0.5 * rows.spare).all() or problem.budget.remaining <= 0:
            break
        move = least_move(objective, controls, rows, np.zeros(controls.shape), 1e6)
        controls = (controls + capped(move, 0.5)).clip(space.lower, space.upper)
        if longest(move) < 1e-4:
            break
    return controls
