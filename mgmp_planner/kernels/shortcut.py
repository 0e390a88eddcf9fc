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


@helper
def _point_at_share(path: Array, share: float, out: Pointer[float], length: float = -1.0) -> None:
    count, dof = path.shape
    if share < 1.0 - 1e-12 and count > 1:
        length = polyline_length(data(path), count, dof) if length < 0.0 else length
        _locate(data(path), count, dof, max(share, 0.0) * length, out)
    else:
        copy_state(data(path) + (count - 1) * dof, dof, out)


@kernel
def resample(path: Array, shares: Array) -> Array:
    """The points at these shares of a polyline's length. Shares of 0 and 1 give its ends exactly."""
    dof = path.shape[1]
    out, length = np.empty((len(shares), dof)), polyline_length(data(path), len(path), dof)
    for i in range(len(shares)):
        _point_at_share(path, shares[i], data(out) + i * dof, length)
    return out


@kernel
def path_length(path: Array) -> float:
    """Euclidean, in joint space."""
    return polyline_length(data(path), len(path), path.shape[1])


@helper
def _shares_at_corners(path: Array, begin: float, span: float, out: Array) -> None:
    dof, along = path.shape[1], 0.0
    length = max(polyline_length(data(path), len(path), dof), 1e-300)
    for i in range(len(path)):
        along += distance(data(path) + max(i - 1, 0) * dof, data(path) + i * dof, dof)
        out[i] = begin + span * min(along / length, 1.0)


@kernel
def side_by_side(first: Array, second: Array, lag: float) -> Array:
    """One polyline in the joints of both. With no `lag` they move together; with ±1 one waits for the other."""
    span, shares = 1.0 / (1.0 + abs(lag)), np.empty(len(first) + len(second))
    begins = max(-lag, 0.0) * span, max(lag, 0.0) * span
    _shares_at_corners(first, begins[0], span, shares[: len(first)])
    _shares_at_corners(second, begins[1], span, shares[len(first) :])
    out, count, previous = np.empty((len(shares) + 1, first.shape[1] + second.shape[1])), 0, -1.0
    while previous < 1.0:
        share = 1.0
        for corner in shares:
            share = min(share, corner) if previous + 1e-9 < corner < 1.0 - 1e-9 else share
        _point_at_share(first, (share - begins[0]) / span, data(out) + count * out.shape[1])
        _point_at_share(second, (share - begins[1]) / span, data(out) + (count * out.shape[1] + first.shape[1]))
        count, previous = count + 1, share
    return out[:count]
