"""The curve that joint_trajectory_controller draws through positions, velocities and accelerations."""

import numpy as np

from ..arrays import Array
from .compile import kernel


@kernel
def quintic_chain(seconds: Array, knots: Array) -> tuple[Array, Array]:
    """Its Bézier control points, and bounds shaped (lowest, highest, speed, acceleration, jerk; dof).

    A Bézier curve and its derivatives stay within the hulls of their control points.
    """
    segments, dof = len(seconds) - 1, knots.shape[2]
    controls, bounds, differences = np.empty((5 * segments + 1, dof)), np.zeros((5, dof)), np.empty(6)
    for j in range(dof):
        bounds[0, j] = bounds[1, j] = knots[0, 0, j]
        for i in range(segments):
            span = seconds[i + 1] - seconds[i]
            for k in range(3):
                pace, bend = span * k / 5.0, span * span * (k == 2) / 20.0
                differences[k] = pace * knots[i, 1, j] + bend * knots[i, 2, j]
                differences[5 - k] = (
                    knots[i + 1, 0, j] - knots[i, 0, j] - pace * knots[i + 1, 1, j] + bend * knots[i + 1, 2, j]
                )
            for k in range(6):
                value = controls[5 * i + k, j] = knots[i, 0, j] + differences[k]
                bounds[0, j], bounds[1, j] = min(bounds[0, j], value), max(bounds[1, j], value)
            for order in range(1, 4):
                for k in range(6 - order):
                    differences[k] = (differences[k + 1] - differences[k]) * (6 - order) / span
                    bounds[1 + order, j] = max(bounds[1 + order, j], abs(differences[k]))
    return controls, bounds
