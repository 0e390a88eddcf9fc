"""Rigid poses as 4x4 matrices. `a @ b` is b, given in a's frame, seen from a's parent."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from ..bounds import MAX_LENGTH
from ..errors import InputError

IDENTITY = np.eye(4)
IDENTITY.flags.writeable = False


def pose(position: Sequence[float] = (0, 0, 0), orientation: Sequence[float] = (0, 0, 0, 1)) -> Array:
    """From metres and an (x, y, z, w) quaternion, which is normalised. All zeros mean no rotation, as in MoveIt."""
    if len(position) != 3 or len(orientation) != 4:
        raise InputError("a pose takes a position of 3 numbers and a quaternion of 4")
    (px, py, pz), (x, y, z, w) = position, orientation
    if not math.hypot(px, py, pz, x, y, z, w) <= MAX_LENGTH:
        raise InputError(f"a pose must be finite and within {MAX_LENGTH:g} m, not {[*position, *orientation]}")
    square = x * x + y * y + z * z + w * w
    s = 2.0 / square if square > 1e-24 else 0.0
    return np.array(
        (
            1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), px,
            s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), py,
            s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), pz,
            0.0, 0.0, 0.0, 1.0,
        )
    ).reshape(4, 4)  # fmt: skip


def pose_from_rpy(position: Sequence[float] = (0, 0, 0), rpy: Sequence[float] = (0, 0, 0)) -> Array:
    """From metres and roll, pitch and yaw about fixed axes, as in a URDF."""
    if not math.isfinite(sum(rpy)):
        raise InputError(f"roll, pitch and yaw must be finite, not {list(rpy)}")
    (sr, cr), (sp, cp), (sy, cy) = ((math.sin(angle / 2), math.cos(angle / 2)) for angle in rpy)
    x, y = sr * cp * cy - cr * sp * sy, cr * sp * cy + sr * cp * sy
    return pose(position, (x, y, cr * cp * sy - sr * sp * cy, cr * cp * cy + sr * sp * sy))


def quaternion(matrix: Array) -> tuple[float, float, float, float]:
    """The rotation of a pose as (x, y, z, w)."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = matrix[:3, :3].tolist()
    products = [
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    ]
    x, y, z, w = products[max(range(4), key=lambda k: products[k][k])]
    length = math.copysign(math.hypot(x, y, z, w), w)
    return x / length, y / length, z / length, w / length


def inverse(matrix: Array) -> Array:
    result = np.eye(4)
    result[:3, :3] = matrix[:3, :3].T
    result[:3, 3] = -(matrix[:3, 3] @ matrix[:3, :3])
    return result


def z_onto(axis: Sequence[float], position: Sequence[float] = (0, 0, 0)) -> Array:
    """A pose whose z axis is this unit vector."""
    x, y, z = axis
    if z >= 0.0:
        return pose(position, (-y, x, 0.0, 1.0 + z))
    return pose(position, (1.0 - z, 0.0, x, -y))


def checked(value: Any, what: str) -> Array:
    """A copy of a caller's pose, which may also be a bare position."""
    matrix = np.array(value, float)
    if matrix.shape == (3,):
        return pose(matrix.tolist())
    if matrix.shape == (4, 4):
        (a, b, c, x), (d, e, f, y), (g, h, i, z), last = matrix.tolist()
        skew = math.hypot(
            math.hypot(a, b, c) - 1, math.hypot(d, e, f) - 1, a * d + b * e + c * f,
            b * f - c * e - g, c * d - a * f - h, a * e - b * d - i,
        )  # fmt: skip
        if skew < 1e-6 and math.hypot(x, y, z) <= MAX_LENGTH and last == [0, 0, 0, 1]:
            return matrix
    raise InputError(f"{what} must be a position or a finite, rigid 4x4 matrix; build one with pose()")
