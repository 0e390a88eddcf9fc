"""A timed motion, exactly as a controller receives it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..kernels.quintic import quintic_chain

LONGEST_SECONDS = 1e7


def require_bearable(seconds: float) -> None:
    if not seconds < LONGEST_SECONDS:
        raise InputError(f"these limits and scaling factors make the motion last over {LONGEST_SECONDS:g} s")


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Between its knots the motion is the quintic that matches their positions, velocities and accelerations."""

    joints: tuple[str, ...]
    nanoseconds: Array  # (knot), int64
    knots: Array  # (knot; position, velocity, acceleration; joint)

    def __repr__(self) -> str:
        return f"Trajectory({len(self.knots)} points, {self.duration:.3f} s, length {self.length:.3f})"

    @property
    def times(self) -> Array:
        return self.nanoseconds * 1e-9

    @property
    def positions(self) -> Array:
        return self.knots[:, 0]

    @property
    def velocities(self) -> Array:
        return self.knots[:, 1]

    @property
    def accelerations(self) -> Array:
        return self.knots[:, 2]

    @property
    def duration(self) -> float:
        return float(self.nanoseconds[-1]) * 1e-9

    @property
    def length(self) -> float:
        """Euclidean, in joint space."""
        return float(np.linalg.norm(np.diff(self.positions, axis=0), axis=1).sum())

    @cached_property
    def bezier(self) -> tuple[Array, Array]:
        """Control points, five to a segment and the last; and bounds (lowest, highest, speed, acceleration, jerk)."""
        return quintic_chain(self.times, np.require(self.knots, float, ["C", "W"]))

    def at(self, times: Any, derivative: int = 0) -> Array:
        """Positions, or a derivative of them, at these seconds. Before and after the motion it rests."""
        clipped = np.clip(np.asarray(times, float), self.times[0], self.times[-1])
        segment = np.searchsorted(self.times, clipped, side="right").clip(1, len(self.knots) - 1) - 1
        span = np.diff(self.times)[segment][..., None, None]
        u = (clipped - self.times[segment])[..., None, None] / span
        points = self.bezier[0][5 * segment[..., None] + np.arange(6)]
        for order in range(5):
            early, late = points[..., :-1, :], points[..., 1:, :]
            points = (late - early) * (5 - order) / span if order < derivative else early + u * (late - early)
        return points[..., 0, :]

    def slowed(self, factor: float) -> "Trajectory":
        """The same curve, taking `factor` times as long."""
        require_bearable(self.duration * factor)
        steps = np.ceil(np.diff(self.nanoseconds) * factor).astype(np.int64)
        rates = np.diff(self.nanoseconds) / steps  # rounding to nanoseconds gives each length of step its own
        powers = np.append(rates, rates[-1])[:, None, None] ** np.arange(3)[:, None]
        return Trajectory(self.joints, np.append(0, steps.cumsum()), self.knots * powers)
