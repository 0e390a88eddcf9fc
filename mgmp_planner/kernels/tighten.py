"""Pulls a path taut while holding it a margin away from obstacles.

The path is a clamped quadratic B-spline. Each step moves its control points towards the straight line, then corrects
that move as little as possible to satisfy the linearised contacts, path constraints and joint limits.
"""

import math

import numpy as np

from ..arrays import Array
from .active_set import add_bound_rows, solve_rows
from .clock import out_of_time
from .compile import helper, kernel, linked
from .constraints import add_constraint_rows
from .contacts import add_contact_rows
from .edges import copy_state, distance, polyline_length
from .kinematics import set_lane
from .memory import Pointer, data, keep_until_here
from .tables import MAX_JOINTS, Row, World, stack_doubles
from .vectors import ALL_LANES, LANES

LOOK_AHEAD = 0.03  # metres beyond the margin within which an obstacle gives a row
RAMP = 0.25  # radians over which the margin grows from an end, which may itself be closer


@helper
def _weights(count: int, sample: int, density: int) -> tuple[int, float, float, float]:
    """The first of the three control points that make a sample, and the weight of each."""
    piece = min(sample // density, count - 3)
    u = min((sample - piece * density + 0.5) / density, 1.0)
    first = (1.0 - u) ** 2 * (1.0 if piece == 0 else 0.5)
    last = u * u * (1.0 if piece == count - 3 else 0.5)
    return piece, first, 1.0 - first - last, last


@helper
def _spline_point(
    controls: Pointer[float], count: int, dof: int, sample: int, density: int, out: Pointer[float]
) -> None:
    piece, a, b, c = _weights(count, sample, density)
    three = controls + piece * dof
    for j in range(dof):
        out[j] = a * three[j] + b * three[dof + j] + c * three[2 * dof + j]


@helper
def _place_row(w: World, row: Row, count: int, sample: int, density: int, length: float) -> None:
    """Tie a row to its control points, and ask no more of it than a small move can give."""
    row.first, row.weights[0], row.weights[1], row.weights[2] = _weights(count, sample, density)
    share = (sample + 0.5) / (density * (count - 2))
    from_end, slope = max(min(share, 1.0 - share), 0.0) * length, 0.0
    for j in range(w.dof):
        slope += row.gradient[j] ** 2
    attainable = max(row.slack, 0.0) + math.sqrt(slope) * 0.2 * min(from_end, RAMP)
    row.wanted = min(row.wanted * min(1.0, 0.05 + from_end / RAMP), attainable)


@linked
def linearise_spline(w: World, controls: Pointer[float], count: int, density: int, run: int, margin: float) -> float:
    """Fill w.rows from `density` samples a piece. Returns how far the worst row is from half of what it wants."""
    dof, q, samples = w.dof, stack_doubles(MAX_JOINTS), density * (count - 2)
    length, worst = polyline_length(controls, count, dof), 0.0
    w.row_count = 0
    for first in range(0, samples, LANES):
        for lane in range(LANES):
            _spline_point(controls, count, dof, first + lane, density, q)
            set_lane(w, lane, q)
            if w.constraint_count and first + lane < samples and lane % max(run >> 1, 1) == 0:
                begin = w.row_count
                add_constraint_rows(w, w.constraints, w.constraint_count, q, 0.3, 0.02)
                for r in range(begin, w.row_count):
                    _place_row(w, w.rows[r], count, first + lane, density, length)
        begin = w.row_count
        add_contact_rows(w, ALL_LANES >> max(first + LANES - samples, 0), run, margin + LOOK_AHEAD, margin)
        for r in range(begin, w.row_count):
            _place_row(w, w.rows[r], count, first + w.rows[r].first, density, length)
    for r in range(w.row_count):
        worst = max(worst, 0.5 * w.rows[r].wanted - w.rows[r].slack)
    return worst


@helper
def _advance(w: World, controls: Array, compliance: Array, step: Array, trust: float) -> None:
    count, dof = controls.shape
    for i in range(1, count - 1):
        add_bound_rows(w, data(controls) + i * dof, w.lower, w.upper, i, trust)
    solve_rows(w, data(compliance), count, 1e-4, 2e-4, data(step))
    longest = trust
    for i in range(count):
        square = 0.0
        for j in range(dof):
            square += step[i, j] ** 2
        longest = max(longest, math.sqrt(square))
    for i in range(1, count - 1):
        for j in range(dof):
            controls[i, j] = min(max(controls[i, j] + step[i, j] * (trust / longest), w.lower[j]), w.upper[j])


@helper
def _towards_line(controls: Array, shares: Array, pull: float, step: Array) -> None:
    count, dof = controls.shape
    furthest = 1e-9
    for i in range(count):
        square = 0.0
        for j in range(dof):
            step[i, j] = controls[0, j] + (controls[-1, j] - controls[0, j]) * shares[i] - controls[i, j]
            square += step[i, j] ** 2
        furthest = max(furthest, math.sqrt(square))
    scale = min(1.0, pull / furthest)
    for i in range(count):
        for j in range(dof):
            step[i, j] *= scale


@kernel
def pull_taut(
    w: World, controls: Array, shares: Array, compliance: Array, margin: float, pull: float, steps: int
) -> None:
    """In place. The first step is at most `pull` long, and the last a third of that. The result may graze obstacles."""
    count, dof = controls.shape
    step, previous, previous_fault, caution = np.empty((count, dof)), np.empty((count, dof)), np.inf, 1.0
    for index in range(steps):
        fault = linearise_spline(w, data(controls), count, 4, 4, margin)
        if out_of_time(w):
            break
        if fault > max(previous_fault, 0.02):  # too deep to trust the way out: take back most of the last step
            for i in range(count):
                for j in range(dof):
                    controls[i, j] += 0.6 * (previous[i, j] - controls[i, j])
            caution *= 0.7
            continue
        copy_state(data(controls), count * dof, data(previous))
        previous_fault, length = fault, pull * caution * (1.0 - 0.67 * index / steps)
        _towards_line(controls, shares, length, step)
        _advance(w, controls, compliance, step, 1.2 * length)
        if distance(data(controls), data(previous), count * dof) < 1e-3:
            break
    keep_until_here(previous)


@kernel
def push_clear(w: World, controls: Array, compliance: Array, margin: float, density: int, run: int, steps: int) -> bool:
    """In place, with the least movement. True once every sample has half of its margin."""
    step = np.empty(controls.shape)
    for _ in range(steps):
        if linearise_spline(w, data(controls), len(controls), density, run, margin) < 2e-4:
            return True
        if out_of_time(w):
            break
        step[:] = 0.0
        _advance(w, controls, compliance, step, 0.1)
    return False
