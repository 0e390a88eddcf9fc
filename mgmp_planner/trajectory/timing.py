"""Times smooth curves within velocity, acceleration and jerk limits."""

import math

import numpy as np

from ..arrays import Array
from ..kernels.shortcut import path_length
from ..kernels.timing import fastest_samples, spline_knots
from .trajectory import Trajectory, require_bearable

STEPS = 64  # for a usual motion: starting and stopping smoothly costs two of them
REST_NANOSECONDS = 10_000_000


def _timed(curve: Array, limits: Array, refinement: int) -> tuple[Array, int]:
    length = path_length(curve)
    if length < 1e-9:
        return spline_knots(curve[[0, -1]], limits, 1)[0], REST_NANOSECONDS
    steps = refinement * min(int(max(STEPS * min(1.0, 0.25 + 4 * length), 10 * length)), 16 * STEPS)
    samples, seconds = fastest_samples(curve, limits, steps)
    require_bearable(seconds)
    steps_to_reverse = 2 * (limits[1] / limits[2]).max() * steps / seconds
    widest = min(math.ceil(steps_to_reverse / refinement**2), steps)
    options = [spline_knots(samples, limits, window) for window in {1, *(max(1, widest * k // 4) for k in range(1, 5))}]
    return min(options, key=lambda option: (len(option[0]) - 1) * option[1])


def timed(joints: tuple[str, ...], curves: list[Array], limits: Array, refinement: int = 1) -> Trajectory:
    """Follow each curve from rest to rest. A higher `refinement` gives more knots, which stray less from it."""
    knots: list[Array] = []
    steps = [np.zeros(1, np.int64)]
    for curve in curves:
        stretch, nanoseconds = _timed(curve, limits, refinement)
        knots.append(stretch[1:] if knots else stretch)
        steps.append(np.full(len(stretch) - 1, nanoseconds))
    return Trajectory(joints, np.concatenate(steps).cumsum(), np.concatenate(knots))
