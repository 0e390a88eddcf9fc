"""STOMP (Kalakrishnan et al., 2011): smooth noisy rollouts, averaged by their cost. It takes no cost term's gradient.

Each control point follows the rollouts that are cheap near it. Where no term costs anything, the path straightens.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ..arrays import Array
from ..problem.problem import Path, Problem
from .convex import held
from .descent import Method, settled
from .objective import Objective
from .splines import spline_of
from .starts import optimise, prepare

__all__ = ["METHOD", "plan", "prepare"]

ITERATIONS, ROLLOUTS = 40, 8
NOISE = 0.2  # radians in each joint, at first
SHARPNESS = 10.0  # the dearest rollout weighs e to the minus this, against the cheapest
NEGLIGIBLE = 0.05  # a spread of costs below which rollouts weigh alike
GRIP = 50.0  # how firmly a cost holds a control point against straightening
# Each step tries these mixes of the rollouts' average and of straightening, and takes the cheapest.
_MIXES = np.array([[1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.4, 0.0], [0.4, 0.4]])
_FIRST_SHORT_MIX = 3


@cache
def _filters(pieces: int) -> tuple[Array, Array]:
    """Matrices that make white noise smooth and zero at both ends, and that average over neighbouring points."""
    shapes = spline_of(pieces).modes / np.sqrt(1.0 + np.arange(pieces))
    blur = np.exp(-0.5 * np.subtract.outer(np.arange(pieces + 2), np.arange(pieces + 2)) ** 2)
    blur /= blur.sum(axis=1, keepdims=True)
    blur[[0, -1]] = 0.0
    return shapes / np.linalg.norm(shapes, axis=1).max(), blur


def _straightening(objective: Objective, controls: Array, local_costs: Array, most: float) -> Array:
    energy, move = objective.spline.energy, np.zeros(controls.shape)
    grip = np.diag(GRIP * objective.pieces * local_costs[1:-1])
    move[1:-1] = -np.linalg.solve(energy[1:-1, 1:-1] + grip, energy[1:-1] @ controls)
    return move * (most / max(np.abs(move).max(), most))


def iterate(objective: Objective, controls: Array, round_: int) -> Iterator[tuple[Array, float]]:
    problem, space, (shapes, blur) = objective.problem, objective.problem.space, _filters(objective.pieces)
    objective.weigh_obstacles(round_)
    controls = held(objective, controls)
    costs, noise = [float(objective.values(controls))], NOISE * 0.5 ** min(round_, 2)
    while len(costs) <= ITERATIONS and not settled(costs, 8 if problem.costs else 4, 0.01):
        half = shapes @ problem.rng.normal(0.0, noise, (ROLLOUTS // 2, objective.pieces, space.dof))
        rollouts = (controls + np.concatenate([half, -half])).clip(space.lower, space.upper)
        local = objective.sample_costs(rollouts) @ objective.basis @ blur.T  # (rollout, control point)
        spread = np.ptp(local, axis=0)
        weights = np.exp(-SHARPNESS * (local - local.min(axis=0)) / (spread + NEGLIGIBLE))
        average = blur @ np.einsum("rp,rpj->pj", weights / weights.sum(axis=0), rollouts - controls)
        moves = np.array([average, _straightening(objective, controls, local.mean(axis=0), 2 * noise)])
        trials = (controls + np.einsum("mk,kpj->mpj", _MIXES, moves)).clip(space.lower, space.upper)
        values = objective.values(trials)
        trial, cost = trials[mix := values.argmin()], float(values.min())
        if len(problem.path_constraints.table):
            trial = held(objective, trial)
            cost = float(objective.values(trial))
        if cost < costs[-1]:
            controls, noise = trial, min(noise * (1.1 if mix < _FIRST_SHORT_MIX else 0.8), 1.5 * NOISE)
        else:
            noise *= 0.6
        costs.append(min(cost, costs[-1]))
        yield controls, costs[-1]


METHOD = Method("stomp", iterate)


def plan(problem: Problem) -> Iterator[Path]:
    return optimise(problem, METHOD)
