"""Shortens a free polyline by straightening stretches of it, in all joints or in some."""

import numpy as np

from ..arrays import Array
from .clock import out_of_time
from .compile import helper, kernel
from .edges import copy_state, distance, interpolate, polyline_free, polyline_length
from .memory import Pointer, data, keep_until_here
from .random import uniform
from .tables import World

SPARE_POINTS = 24
LEAST_GAIN = 0.004  # of the whole length: a smaller gain is not worth a collision check


@helper
def _locate(points: Pointer[float], count: int, dof: int, along: float, out: Pointer[float]) -> int:
    """The point at a distance along the polyline, and its segment."""
    for segment in range(count - 1):
        a, b = points + segment * dof, points + (segment + 1) * dof
        span = distance(a, b, dof)
        if along <= span or segment == count - 2:
            interpolate(a, b, min(along / max(span, 1e-12), 1.0), dof, out)
            break
        along -= span
    return segment


@helper
def _drop_corners(w: World, points: Pointer[float], count: int, stretch: Pointer[float]) -> int:
    """Leave out each corner whose neighbours see each other. Returns the new count."""
    dof, kept = w.dof, 1
    for i in range(1, count):
        copy_state(points + (kept - 1) * dof, dof, stretch)
        copy_state(points + min(i + 1, count - 1) * dof, dof, stretch + dof)
        corner = points + i * dof
        detour = (
            distance(stretch, corner, dof)
            + distance(corner, stretch + dof, dof)
            - distance(stretch, stretch + dof, dof)
        )
        if i == count - 1 or (detour > 1e-12 and (out_of_time(w) or not polyline_free(w, stretch, 2))):
            copy_state(corner, dof, points + kept * dof)
            kept += 1
    return kept


@helper
def _straighten_some(w: World, stretch: Pointer[float], count: int, length: float, shares: Pointer[float]) -> None:
    """Make a random run of joints move evenly from one end of the stretch to the other."""
    dof, along = w.dof, 0.0
    for i in range(1, count):
        along += distance(stretch + (i - 1) * dof, stretch + i * dof, dof)
        shares[i] = along / length
    first = int(uniform(w.random) * dof)
    for k in range(1 + int(uniform(w.random) ** 2 * 0.7 * dof)):
        j = (first + k) % dof
        for i in range(1, count - 1):
            stretch[i * dof + j] = stretch[j] + (stretch[(count - 1) * dof + j] - stretch[j]) * shares[i]


@helper
def _attempt(
    w: World, points: Pointer[float], count: int, capacity: int, stretch: Pointer[float], shares: Pointer[float]
) -> int:
    dof = w.dof
    length = polyline_length(points, count, dof)
    u, v = 1.4 * uniform(w.random) - 0.2, 1.4 * uniform(w.random) - 0.2  # so that the very ends are often chosen
    begin, end = max(min(u, v), 0.0) * length, min(max(u, v), 1.0) * length
    if end <= begin:
        return count
    first = _locate(points, count, dof, begin, stretch)
    last = _locate(points, count, dof, end, stretch + dof)
    if last == first:
        return count
    size = 2
    if uniform(w.random) < 0.75:
        size = last - first + 2
        copy_state(stretch + dof, dof, stretch + (size - 1) * dof)
        copy_state(points + (first + 1) * dof, (size - 2) * dof, stretch + dof)
        _straighten_some(w, stretch, size, end - begin, shares)
    before, after = (0 if begin == 0.0 else first + 1), (0 if end == length else count - 1 - last)
    gain = end - begin - polyline_length(stretch, size, dof)
    if before + size + after > capacity or gain < LEAST_GAIN * length or not polyline_free(w, stretch, size):
        return count
    copy_state(points + (count - after) * dof, after * dof, stretch + size * dof)
    copy_state(stretch, (size + after) * dof, points + before * dof)
    return before + size + after


@kernel
def shortcut(w: World, path: Array, attempts: int) -> Array:
    dof, count, capacity = w.dof, len(path), len(path) + SPARE_POINTS
    points, stretch, shares = np.empty((capacity, dof)), np.empty((capacity + 2, dof)), np.empty(capacity + 2)
    copy_state(data(path), count * dof, data(points))
    count = _drop_corners(w, data(points), count, data(stretch))
    for attempt in range(attempts):
        if count == 2 or out_of_time(w):
            break
        count = _attempt(w, data(points), count, capacity, data(stretch), data(shares))
        if count > capacity - 2 or attempt == attempts - 1:
            count = _drop_corners(w, data(points), count, data(stretch))
    copy_state(data(path) + (len(path) - 1) * dof, dof, data(points) + (count - 1) * dof)
    keep_until_here((stretch, shares))
    return points[:count]


@kernel
def resample(path: Array, shares: Array) -> Array:
    """The points at these shares of a polyline's length. Shares of 0 and 1 give its ends exactly."""
    dof = path.shape[1]
    out, length = np.empty((len(shares), dof)), polyline_length(data(path), len(path), dof)
    for i in range(len(shares)):
        if shares[i] < 1.0 and len(path) > 1:
            _locate(data(path), len(path), dof, shares[i] * length, data(out) + i * dof)
        else:
            copy_state(data(path) + (len(path) - 1) * dof, dof, data(out) + i * dof)
    return out


@kernel
def path_length(path: Array) -> float:
    """Euclidean, in joint space."""
    return polyline_length(data(path), len(path), path.shape[1])
