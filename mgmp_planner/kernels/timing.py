"""Time-optimal motion along a smooth chain of quadratic Bézier curves, as a uniform cubic B-spline in time.

Reachability analysis (Pham and Pham, 2018) gives the fastest speed profile, whose acceleration jumps. Samples of that
motion then serve as control points. The spline's derivatives are averages of the motion's, so they keep its limits,
and its acceleration is continuous.
"""

import math

import numpy as np

from ..arrays import Array
from .compile import helper, kernel
from .edges import distance
from .memory import data

GRID = 128  # intervals along the whole curve, before those that each piece and bend adds
LEAST_KEPT = 0.25  # of the squared speed from one grid point to the next, so that the motion never stalls


@helper
def _grid(curve: Array) -> tuple[Array, Array, Array, Array]:
    """For each interval: its piece, first parameter and width, and the factor on squared speed into the next one."""
    pieces, dof = (len(curve) - 1) // 2, curve.shape[1]
    legs, counts, length, total = np.empty(2 * pieces), np.empty(pieces, np.int64), 0.0, 0
    for k in range(2 * pieces):
        legs[k] = max(distance(data(curve) + k * dof, data(curve) + (k + 1) * dof, dof), 1e-300)
        length += legs[k]
    for p in range(pieces):
        bend = 0.0
        for j in range(dof):
            bend += (curve[2 * p, j] - 2.0 * curve[2 * p + 1, j] + curve[2 * p + 2, j]) ** 2
        span = legs[2 * p] + legs[2 * p + 1]
        counts[p] = 1 + int(GRID * span / length + 12.0 * math.sqrt(bend) / span)
        total += counts[p]
    piece, begin, width, carry, i = np.empty(total, np.int64), np.empty(total), np.empty(total), np.ones(total), 0
    for p in range(pieces):
        for k in range(counts[p]):
            piece[i], begin[i], width[i] = p, k / counts[p], 1.0 / counts[p]
            i += 1
        if p + 1 < pieces:
            carry[i - 1] = (legs[2 * p + 1] / legs[2 * p + 2]) ** 2
    return piece, begin, width, carry


@helper
def _rows(curve: Array, p: int, begin: float, width: float, limits: Array, rooms: Array, slopes: Array) -> float:
    """At squared speed x, the limits at both ends allow accelerations within `rooms` of -`slopes` x.

    Returns the largest x that they and the velocity limits allow.
    """
    dof, inverse = curve.shape[1], 1e-300
    for j in range(dof):
        second = 2.0 * (curve[2 * p, j] - 2.0 * curve[2 * p + 1, j] + curve[2 * p + 2, j])
        first = 2.0 * (curve[2 * p + 1, j] - curve[2 * p, j]) + second * begin
        inverse = max(inverse, (first / limits[0, j]) ** 2)
        for end in range(2):
            factor = first + 3.0 * width * second * end
            factor = 1.0 / (factor if abs(factor) > 1e-9 * abs(second) + 1e-30 else 1e-9 * abs(second) + 1e-30)
            rooms[2 * j + end], slopes[2 * j + end] = limits[1, j] * abs(factor), second * factor
    for k in range(2 * dof):
        for m in range(k):
            if abs(slopes[k] - slopes[m]) > inverse * (rooms[k] + rooms[m]):
                inverse = abs(slopes[k] - slopes[m]) / (rooms[k] + rooms[m])
    return 1.0 / inverse


@kernel
def fastest_samples(curve: Array, limits: Array, steps: int) -> tuple[Array, float]:
    """States at `steps` equal intervals of the fastest motion from rest to rest, and its duration.

    `limits` is (velocity, acceleration, jerk; dof).
    """
    piece, begin, width, carry = _grid(curve)
    count, dof = len(piece), curve.shape[1]
    rooms, slopes, caps = np.empty((count, 2 * dof)), np.empty((count, 2 * dof)), np.zeros(count + 1)
    for i in range(count - 1, -1, -1):
        cap = _rows(curve, piece[i], begin[i], width[i], limits, rooms[i], slopes[i])
        after, rate, kept = caps[i + 1] / carry[i], 0.5 / width[i], LEAST_KEPT if i < count - 1 else 0.0
        cap = min(cap, after / kept) if kept else cap
        for k in range(2 * dof):
            if rate > slopes[i, k]:
                cap = min(cap, (after * rate + rooms[i, k]) / (rate - slopes[i, k]))
            if slopes[i, k] > (1.0 - kept) * rate:
                cap = min(cap, rooms[i, k] / (slopes[i, k] - (1.0 - kept) * rate))
        caps[i] = cap
    entering, leaving, times, x = np.empty(count), np.empty(count), np.zeros(count + 1), 0.0
    for i in range(count):
        after = caps[i + 1] / carry[i]
        for k in range(2 * dof):
            after = min(after, x + 2.0 * width[i] * (rooms[i, k] - slopes[i, k] * x))
        entering[i], leaving[i], x = math.sqrt(x), math.sqrt(max(after, 0.0)), max(after, 0.0) * carry[i]
        times[i + 1] = times[i] + 2.0 * width[i] / (entering[i] + leaving[i])
    samples, i = np.empty((steps + 1, dof)), 0
    for step in range(steps + 1):
        t = times[count] * step / steps
        while i < count - 1 and times[i + 1] < t:
            i += 1
        t, p = t - times[i], 2 * piece[i]
        u = min(begin[i] + t * (entering[i] + 0.5 * t * (leaving[i] - entering[i]) / (times[i + 1] - times[i])), 1.0)
        for j in range(dof):
            a, b, c = curve[p, j], curve[p + 1, j], curve[p + 2, j]
            samples[step, j] = a + u * (2.0 * (b - a) + u * (a - 2.0 * b + c)) if step < steps else c
    return samples, times[count]


@kernel
def spline_knots(samples: Array, limits: Array, window: int) -> tuple[Array, int]:
    """Knots (knot; position, velocity, acceleration; dof) and the fewest nanoseconds allowed between them.

    The samples are averaged over `window` steps first, which lowers the jerk.
    """
    dof, last = samples.shape[1], len(samples) - 1
    controls = np.empty((last + window + 4, dof))
    for i in range(len(controls)):
        for j in range(dof):
            newest, total = samples[min(max(i - 2, 0), last), j], 0.0
            for k in range(1, window):
                total += samples[min(max(i - 2 - k, 0), last), j] - newest
            controls[i, j] = newest + total / window
    speed = push = jolt = 0.0
    for i in range(len(controls) - 3):
        for j in range(dof):
            a, b, c = (
                controls[i + 1, j] - controls[i, j],
                controls[i + 2, j] - controls[i + 1, j],
                controls[i + 3, j] - controls[i + 2, j],
            )
            speed, push = max(speed, abs(b) / limits[0, j]), max(push, abs(b - a) / limits[1, j])
            jolt = max(jolt, abs(c - 2.0 * b + a) / limits[2, j])
    nanoseconds = math.ceil(1.00001e9 * max(speed, math.sqrt(push), jolt ** (1 / 3), 1e-3))
    knots, rate = np.empty((len(controls) - 2, 3, dof)), 1e9 / nanoseconds
    for i in range(len(knots)):
        for j in range(dof):
            a, b = controls[i + 1, j] - controls[i, j], controls[i + 2, j] - controls[i + 1, j]
            knots[i, 0, j], knots[i, 1, j] = controls[i + 1, j] + (b - a) / 6.0, 0.5 * (a + b) * rate
            knots[i, 2, j] = (b - a) * rate * rate
    return knots, nanoseconds
