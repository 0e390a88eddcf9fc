"""The smallest step of a path that meets the linearised rows in w.rows: a dual active-set method for tiny problems.

Rows enter a Cholesky factor one at a time, the most violated first, and leave if their multiplier turns negative.
"""

import math

import numpy as np

from ..arrays import Array
from .compile import helper, linked
from .memory import Pointer
from .tables import MAX_ROWS, World

MOST_ACTIVE = 128


@helper
def add_bound_rows(
    w: World, q: Pointer[float], lower: Pointer[float], upper: Pointer[float], index: int, reach: float
) -> None:
    """Rows for the limits within `reach` of control point `index`."""
    for k in range(2 * w.dof):
        j = k >> 1
        slack = q[j] - lower[j] if k & 1 else upper[j] - q[j]
        if slack < reach and w.row_count < MAX_ROWS:
            row = w.rows[w.row_count]
            row.first, row.slack, row.wanted = index, slack, 0.0
            row.weights[0], row.weights[1], row.weights[2] = 1.0, 0.0, 0.0
            for other in range(w.dof):
                row.gradient[other] = 0.0
            row.gradient[j] = 1.0 if k & 1 else -1.0
            w.row_count += 1


@helper
def _response(w: World, index: int, compliance: Pointer[float], points: int, out: Array) -> None:
    """How each control point yields to a unit push at a row's point."""
    row = w.rows[index]
    out[:] = 0.0
    for k in range(min(3, points - row.first)):
        for i in range(points):
            out[i] += row.weights[k] * compliance[(row.first + k) * points + i]


@helper
def _couplings(w: World, index: int, response: Array, gradients: Array, out: Array) -> None:
    """How much each row gains from a unit push along this one."""
    out[:] = 0.0
    for j in range(w.dof):
        push = gradients[j, index]
        for r in range(len(out)):
            out[r] += push * gradients[j, r]
    for r in range(len(out)):
        row = w.rows[r]
        first, weights = row.first, row.weights
        out[r] *= weights[0] * response[first] + weights[1] * response[first + 1] + weights[2] * response[first + 2]


@helper
def _forward(factor: Array, count: int, values: Array) -> None:
    for i in range(count):
        total = values[i]
        for k in range(i):
            total -= factor[i, k] * values[k]
        values[i] = total / factor[i, i]


@helper
def _backward(factor: Array, count: int, values: Array) -> None:
    for i in range(count - 1, -1, -1):
        values[i] /= factor[i, i]
        for k in range(i):
            values[k] -= factor[i, k] * values[i]


@helper
def _drop(factor: Array, count: int, leaving: int) -> None:
    """Remove a row of the factor, and make it triangular again with Givens rotations."""
    for i in range(leaving, count - 1):
        for k in range(i + 2):
            factor[i, k] = factor[i + 1, k]
    for i in range(leaving, count - 1):
        length = math.sqrt(factor[i, i] ** 2 + factor[i, i + 1] ** 2)
        cos, sin = factor[i, i] / length, factor[i, i + 1] / length
        for k in range(i, count - 1):
            factor[k, i], factor[k, i + 1] = (
                cos * factor[k, i] + sin * factor[k, i + 1],
                cos * factor[k, i + 1] - sin * factor[k, i],
            )


@linked
def solve_rows(
    w: World, compliance: Pointer[float], points: int, softness: float, tolerance: float, step: Pointer[float]
) -> int:
    """Change `step`, shaped (points, dof), as little as the metric allows. `compliance` is the metric's inverse.

    Rows give way by `softness` times their multiplier, so there is always an answer.
    """
    rows, dof = w.row_count, w.dof
    most = min(rows, MOST_ACTIVE)
    gradients, shortfall, violation = np.empty((dof, rows)), np.empty(rows), np.empty(rows)
    for r in range(rows):
        row = w.rows[r]
        shortfall[r] = row.wanted - row.slack
        for j in range(dof):
            gradients[j, r] = row.gradient[j]
            for k in range(min(3, points - row.first)):
                shortfall[r] -= row.weights[k] * row.gradient[j] * step[(row.first + k) * dof + j]
    couplings, factor, response = np.empty((most, rows)), np.empty((most, most)), np.empty(points + 2)
    active, slots, pushes, trial, count = np.empty(most, np.int64), np.arange(most), np.empty(most), np.empty(most), 0
    for _ in range(3 * most):
        for r in range(rows):
            violation[r] = shortfall[r]
        for i in range(count):
            push, column = pushes[i], couplings[slots[i]]
            for r in range(rows):
                violation[r] -= push * column[r]
        entering = 0
        for r in range(rows):
            entering = r if violation[r] > violation[entering] else entering
        if count == most or not violation[entering] > tolerance:
            break
        column = couplings[slots[count]]
        _response(w, entering, compliance, points, response)
        _couplings(w, entering, response, gradients, column)
        column[entering] += softness
        pivot = column[entering]
        for i in range(count):
            factor[count, i] = column[active[i]]
        _forward(factor, count, factor[count])
        for i in range(count):
            pivot -= factor[count, i] ** 2
        factor[count, count], active[count], pushes[count] = math.sqrt(max(pivot, softness)), entering, 0.0
        count += 1
        while count:
            for i in range(count):
                trial[i] = shortfall[active[i]]
            _forward(factor, count, trial)
            _backward(factor, count, trial)
            share, leaving = 1.0, -1
            for i in range(count):
                if trial[i] < 0.0 and pushes[i] < share * (pushes[i] - trial[i]):
                    share, leaving = pushes[i] / (pushes[i] - trial[i]), i
            for i in range(count):
                pushes[i] += share * (trial[i] - pushes[i])
            if leaving < 0:
                break
            _drop(factor, count, leaving)
            count -= 1
            for i in range(leaving, count):
                active[i], pushes[i], slots[i], slots[i + 1] = active[i + 1], pushes[i + 1], slots[i + 1], slots[i]
    for i in range(count):
        _response(w, active[i], compliance, points, response)
        for point in range(points):
            for j in range(dof):
                step[point * dof + j] += pushes[i] * response[point] * gradients[j, active[i]]
    return count
