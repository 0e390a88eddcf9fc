"""A route as the networks see it: WAYPOINTS states, stored as their deviation from the straight line."""

import numpy as np

from ..arrays import Array
from ..kernels.shortcut import resample

WAYPOINTS, TOKENS = 48, 12


def shares_at(phases: Array) -> Array:
    """How far along its length a route is at each phase. Waypoints crowd at the ends, where room is tightest."""
    return np.where(phases < 1.0, phases - 0.4 * np.sin(2 * np.pi * phases) / (2 * np.pi), 1.0)


def middles(count: int) -> Array:
    return (np.arange(count) + 0.5) / count


def fade(phases: Array) -> Array:
    """The usual size of a detour at each phase, relative to the middle. Codes and probes are scaled by it."""
    shares = shares_at(phases)
    return (4 * shares * (1 - shares)) ** 0.6


PHASES = np.linspace(0.0, 1.0, WAYPOINTS)
SHARES = shares_at(PHASES)


def line(start: Array, goal: Array, shares: Array = SHARES) -> Array:
    """Shaped (..., share, joint), and exact at both ends."""
    return start[..., None, :] * (1 - shares[:, None]) + goal[..., None, :] * shares[:, None]


def as_route(polyline: Array) -> Array:
    return resample(np.ascontiguousarray(polyline, float), SHARES)


def deviations(routes: Array) -> Array:
    return routes - line(routes[..., 0, :], routes[..., -1, :])
