"""SplitMix64 on explicit state, so that a request's draws depend on nothing but its seed."""

import numpy as np

from .compile import helper
from .memory import Pointer


@helper
def uniform(state: Pointer[int]) -> float:
    """A number in [0, 1)."""
    z = np.uint64(state[0]) + np.uint64(0x9E3779B97F4A7C15)
    state[0] = np.int64(z)  # type: ignore[assignment]
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53


@helper
def between(state: Pointer[int], low: float, high: float) -> float:
    return low + (high - low) * uniform(state)
