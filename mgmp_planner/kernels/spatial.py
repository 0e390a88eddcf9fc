"""Points and rigid poses, one at a time in float64 and LANES at a time in float32."""

import math
from typing import Any

from .compile import helper
from .memory import Pointer
from .vectors import Lanes, Pose, Vec3, dot, item, vabs, vec3, vmax, vmin, vsqrt

LanePoint = tuple[Lanes, Lanes, Lanes]


@helper
def xyz(v: Vec3) -> tuple[float, float, float]:
    return item(v, 0), item(v, 1), item(v, 2)


@helper
def point_at(values: Pointer[float]) -> Vec3:
    return vec3(values[0], values[1], values[2])


@helper
def norm(v: Vec3) -> float:
    return math.sqrt(dot(v, v))


@helper
def identity() -> Pose:
    return vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0), vec3(0.0, 0.0, 0.0)


@helper
def rotate(pose: Pose, v: Vec3) -> Vec3:
    return pose[0] * item(v, 0) + pose[1] * item(v, 1) + pose[2] * item(v, 2)


@helper
def unrotate(pose: Pose, v: Vec3) -> Vec3:
    return vec3(dot(pose[0], v), dot(pose[1], v), dot(pose[2], v))


@helper
def to_parent(pose: Pose, point: Vec3) -> Vec3:
    return rotate(pose, point) + pose[3]


@helper
def to_local(pose: Pose, point: Vec3) -> Vec3:
    return unrotate(pose, point - pose[3])


@helper
def compose(a: Pose, b: Pose) -> Pose:
    return rotate(a, b[0]), rotate(a, b[1]), rotate(a, b[2]), to_parent(a, b[3])


@helper
def relative(a: Pose, b: Pose) -> Pose:
    """The pose of b as seen from a."""
    return unrotate(a, b[0]), unrotate(a, b[1]), unrotate(a, b[2]), to_local(a, b[3])


@helper
def outside_box(point: Vec3, half: Vec3) -> float:
    """The distance to a box at the origin; zero inside."""
    return norm(vmax(vabs(point) - half, 0.0))


@helper
def lanes_rotate(axes: Any, x: Any, y: Any, z: Any) -> LanePoint:
    """`axes` holds three columns. Either it or the vector may be scalar."""
    return (
        axes[0] * x + axes[3] * y + axes[6] * z,
        axes[1] * x + axes[4] * y + axes[7] * z,
        axes[2] * x + axes[5] * y + axes[8] * z,
    )


@helper
def lanes_transform(pose: Any, x: Any, y: Any, z: Any) -> LanePoint:
    """`pose` holds three columns and then a translation."""
    return (
        pose[9] + pose[0] * x + pose[3] * y + pose[6] * z,
        pose[10] + pose[1] * x + pose[4] * y + pose[7] * z,
        pose[11] + pose[2] * x + pose[5] * y + pose[8] * z,
    )


@helper
def lanes_compose(a: Any, b: Any, out: Pointer[Lanes]) -> None:
    out[0], out[1], out[2] = lanes_rotate(a, b[0], b[1], b[2])
    out[3], out[4], out[5] = lanes_rotate(a, b[3], b[4], b[5])
    out[6], out[7], out[8] = lanes_rotate(a, b[6], b[7], b[8])
    out[9], out[10], out[11] = lanes_transform(a, b[9], b[10], b[11])


@helper
def lanes_to_local(pose: Pointer[Lanes], x: Lanes, y: Lanes, z: Lanes) -> LanePoint:
    x, y, z = x - pose[9], y - pose[10], z - pose[11]
    return (
        pose[0] * x + pose[1] * y + pose[2] * z,
        pose[3] * x + pose[4] * y + pose[5] * z,
        pose[6] * x + pose[7] * y + pose[8] * z,
    )


@helper
def lanes_square(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    return x * x + y * y + z * z


@helper
def lanes_corner_distance(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    """The signed distance to a box, from how far a point is past each of its faces."""
    return vsqrt(lanes_square(vmax(x, 0.0), vmax(y, 0.0), vmax(z, 0.0))) + vmin(vmax(x, vmax(y, z)), 0.0)


@helper
def lane_point(values: Pointer[Lanes], lane: int) -> Vec3:
    return vec3(item(values[0], lane), item(values[1], lane), item(values[2], lane))


@helper
def lane_pose(pose: Pointer[Lanes], lane: int) -> Pose:
    return lane_point(pose, lane), lane_point(pose + 3, lane), lane_point(pose + 6, lane), lane_point(pose + 9, lane)
