"""Rigid poses as 4x4 matrices. `a @ b` is b, given in a's frame, seen from a's parent.

SciPy's rotations would add a third of a second to every start, and are several times slower on one pose.
"""

import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from ..bounds import MAX_LENGTH
from ..errors import InputError

IDENTITY = np.eye(4)
IDENTITY.flags.writeable = False
_fill: Any = struct.Struct("16d").pack_into  # twice as quick as np.array


def rigid(px: float, py: float, pz: float, x: float, y: float, z: float, w: float) -> Array:
    """As `pose`, from its seven numbers."""
    if not math.hypot(px, py, pz, x, y, z, w) <= MAX_LENGTH:
        raise InputError(f"a pose must be finite and within {MAX_LENGTH:g} m, not {[px, py, pz, x, y, z, w]}")
    square = x * x + y * y + z * z + w * w
    s = 2.0 / square if square > 1e-24 else 0.0
    sx, sy, sz = s * x, s * y, s * z
    xx, xy, xz, yy, yz, zz, wx, wy, wz = sx * x, sx * y, sx * z, sy * y, sy * z, sz * z, sx * w, sy * w, sz * w
    matrix = np.empty((4, 4))
    _fill(
        matrix, 0,
        1.0 - yy - zz, xy - wz, xz + wy, px,
        xy + wz, 1.0 - xx - zz, yz - wx, py,
        xz - wy, yz + wx, 1.0 - xx - yy, pz,
        0.0, 0.0, 0.0, 1.0,
    )  # fmt: skip
    return matrix


def pose(position: Sequence[float] = (0, 0, 0), orientation: Sequence[float] = (0, 0, 0, 1)) -> Array:
    """From metres and an (x, y, z, w) quaternion, which is normalised. All zeros mean no rotation, as in MoveIt."""
    try:
        (px, py, pz), (x, y, z, w) = map(float, position), map(float, orientation)
    except (TypeError, ValueError):
        raise InputError("a pose takes a position of 3 numbers and a quaternion of 4") from None
    return rigid(px, py, pz, x, y, z, w)


def composed(a: Array, b: Array) -> Array:
    """`a @ b`, at no cost where either is IDENTITY itself."""
    return b if a is IDENTITY else a if b is IDENTITY else a @ b


def transformed(points: Array, pose: Array) -> Array:
    return points @ pose[:3, :3].T + pose[:3, 3]


def pose_from_rpy(position: Sequence[float] = (0, 0, 0), rpy: Sequence[float] = (0, 0, 0)) -> Array:
    """From metres and roll, pitch and yaw about fixed axes, as in a URDF."""
    if len(rpy) != 3 or not math.isfinite(sum(rpy)):
        raise InputError(f"roll, pitch and yaw must be three finite numbers, not {list(rpy)}")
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
    if value is IDENTITY:
        return value
    try:
        matrix = np.array(value, float, order="C")
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape == (3,):
        x, y, z = matrix.tolist()
        return rigid(x, y, z, 0.0, 0.0, 0.0, 1.0)
    if matrix.shape == (4, 4):
        (a, b, c, x), (d, e, f, y), (g, h, i, z), last = matrix.tolist()
        skew = math.hypot(
            math.hypot(a, b, c) - 1, math.hypot(d, e, f) - 1, a * d + b * e + c * f,
            b * f - c * e - g, c * d - a * f - h, a * e - b * d - i,
        )  # fmt: skip
        if skew < 1e-6 and math.hypot(x, y, z) <= MAX_LENGTH and last == [0, 0, 0, 1]:
            return matrix
    raise InputError(f"{what} must be a position or a finite, rigid 4x4 matrix; build one with pose()")
