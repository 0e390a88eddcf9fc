"""Reads a trajectory_msgs/JointTrajectory that is to be followed."""

from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .convert import nanoseconds


def read_points(message: Any, joints: tuple[str, ...]) -> tuple[Array, Array]:
    """Nanoseconds, and knots shaped (point; position, then such derivatives as every point has; joint)."""
    names, points = list(message.joint_names), message.points
    if sorted(names) != sorted(joints):
        raise InputError(f"the trajectory must name exactly the joints {', '.join(joints)}")
    if not points:
        raise InputError("the trajectory has no points")
    if any(len(point.effort) for point in points):
        raise InputError("a trajectory with efforts is not supported")
    rows = [(point.positions, point.velocities, point.accelerations) for point in points]
    sizes = {tuple(map(len, row)) for row in rows}
    if len(sizes) > 1 or (size := sizes.pop()) not in {(len(names),) * k + (0,) * (3 - k) for k in (1, 2, 3)}:
        raise InputError("each point needs a position for each joint, and velocities and accelerations for all or none")
    knots = np.array([row[: np.count_nonzero(size)] for row in rows])[:, :, [names.index(name) for name in joints]]
    times = np.array([nanoseconds(point.time_from_start) for point in points])
    if not np.isfinite(knots).all():
        raise InputError("the trajectory holds a value that is not finite")
    if times[0] < 0 or (np.diff(times) <= 0).any():
        raise InputError("the trajectory's times must increase strictly, from zero or more")
    return times, np.ascontiguousarray(knots)
