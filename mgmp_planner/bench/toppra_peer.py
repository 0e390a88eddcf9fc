"""The shortest duration that toppra finds for one of our paths."""

import math
import time

import numpy as np

from ..arrays import Array
from ..extras import import_extra
from ..trajectory.trajectory import Trajectory

WAYPOINTS, GRID = 60, 400


def least_duration(motion: Trajectory, limits: Array) -> tuple[float, float]:
    """How long toppra took, and its duration under the velocity and acceleration limits; infinite if it failed."""
    toppra, began = import_extra("toppra", "peers"), time.monotonic()
    times = np.linspace(0.0, motion.duration, 20 * WAYPOINTS)
    along = np.append(0.0, np.linalg.norm(np.diff(motion.at(times), axis=0), axis=1).cumsum())
    places = np.linspace(0.0, along[-1], WAYPOINTS)
    path = toppra.SplineInterpolator(places, motion.at(np.interp(places, along, times)))
    kinds = toppra.constraint.JointVelocityConstraint, toppra.constraint.JointAccelerationConstraint
    bounds = [kind(np.column_stack([-limit, limit])) for kind, limit in zip(kinds, limits, strict=False)]
    grid = np.linspace(0.0, along[-1], GRID)
    found = toppra.algorithm.TOPPRA(bounds, path, grid, parametrizer="ParametrizeConstAccel").compute_trajectory()
    return time.monotonic() - began, math.inf if found is None else float(found.duration)
