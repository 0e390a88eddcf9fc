"""Forward kinematics and Jacobians: LANES states at a time for collisions, one in float64 for constraints."""

import math

import numpy as np

from ..arrays import Array
from .compile import helper, kernel, linked
from .memory import Pointer, data, reinterpret
from .spatial import LanePoint, compose, identity, lanes_compose, lanes_square, lanes_transform
from .tables import Frame, World, as_singles
from .vectors import LANES, Lanes, Pose, Vec3, cross, dot, splat, vround, vsqrt

PLACED = 15  # Lanes per frame in World.placed
as_poses = reinterpret(Pose)


@helper
def _sin_cos(angle: Lanes) -> tuple[Lanes, Lanes]:
    """Taylor series of the half angle: right to float32's own rounding."""
    x = angle * 0.5 - vround(angle * (0.5 / math.pi)) * math.pi
    s = x * x
    sin = x * (1.0 + s * (-1 / 6 + s * (1 / 120 + s * (-1 / 5040 + s * (1 / 362880 - s * (1 / 39916800))))))
    cos = 1.0 + s * (
        -1 / 2 + s * (1 / 24 + s * (-1 / 720 + s * (1 / 40320 + s * (-1 / 3628800 + s * (1 / 479001600)))))
    )
    return 2.0 * sin * cos, 1.0 - 2.0 * sin * sin


@helper
def place_frames(w: World) -> None:
    """Fill w.placed from w.q."""
    for index in range(w.first_frame, w.end_frame):
        frame, out = w.frames[index], w.placed + PLACED * index
        if frame.parent == 0:
            for k in range(12):
                out[k] = splat(frame.origin[k])
        else:
            lanes_compose(w.placed + PLACED * frame.parent, frame.origin, out)
        value = w.q[frame.variable] * frame.multiplier + frame.offset
        if frame.sliding:
            for k in range(3):
                out[9 + k] += out[6 + k] * value
        else:
            sin, cos = _sin_cos(value)
            for k in range(3):
                out[k], out[3 + k] = out[k] * cos + out[3 + k] * sin, out[3 + k] * cos - out[k] * sin
        out[12], out[13], out[14] = lanes_transform(out, frame.bound[0], frame.bound[1], frame.bound[2])


@helper
def _velocity(joint: Pointer[Lanes], x: Lanes, y: Lanes, z: Lanes) -> LanePoint:
    """Of a point that turns with a placed joint at unit speed."""
    x, y, z = x - joint[9], y - joint[10], z - joint[11]
    return joint[7] * z - joint[8] * y, joint[8] * x - joint[6] * z, joint[6] * y - joint[7] * x


@helper
def bound_sweeps(w: World) -> None:
    """Fill w.sweeps: how far any point of a frame can move while each variable stays within w.spread of w.q.

    Move the joints one at a time from the root outwards. When a joint's turn comes, those beyond it are still at q,
    so the point's distance from its axis is the one at q.
    """
    for index in range(w.first_frame, w.end_frame):
        centre, radius = w.placed + (PLACED * index + 12), w.frames[index].bound[3]
        total, ancestor = splat(0.0), index
        while ancestor and radius >= 0.0:
            frame = w.frames[ancestor]
            travel = w.spread[frame.variable] * abs(frame.multiplier)
            if not frame.sliding:
                x, y, z = _velocity(w.placed + PLACED * ancestor, centre[0], centre[1], centre[2])
                travel *= vsqrt(lanes_square(x, y, z)) + radius
            total += travel
            w.sweeps[index * w.frame_count + frame.depth - 1], ancestor = total, frame.parent


@helper
def add_lanes_gradient(w: World, index: int, contact: Pointer[Lanes], scale: float, out: Pointer[Lanes]) -> None:
    """Add how fast each variable moves a frame's point along a direction; `contact` holds the two."""
    while index:
        frame, joint = w.frames[index], w.placed + PLACED * index
        x, y, z = (
            (joint[6], joint[7], joint[8]) if frame.sliding else _velocity(joint, contact[0], contact[1], contact[2])
        )
        out[frame.variable] += (x * contact[3] + y * contact[4] + z * contact[5]) * (scale * frame.multiplier)
        index = frame.parent


@helper
def set_lane(w: World, lane: int, q: Pointer[float]) -> None:
    for j in range(w.dof):
        as_singles(w.q)[j * LANES + lane] = q[j]


@helper
def load_states(w: World, states: Pointer[float], count: int) -> int:
    """Put up to LANES states in w.q, the last one repeated to fill it. Returns the bits of the lanes in use."""
    for lane in range(LANES):
        set_lane(w, lane, states + w.dof * min(lane, count - 1))
    return (1 << min(count, LANES)) - 1


@linked
def frame_poses(frames: Pointer[Frame], count: int, q: Pointer[float], poses: Pointer[Pose]) -> int:
    poses[0] = identity()
    for index in range(1, count):
        frame = frames[index]
        x, y, z, origin = compose(poses[frame.parent], frame.pose)
        value = q[frame.variable] * frame.multiplier + frame.offset
        if frame.sliding:
            poses[index] = x, y, z, origin + z * value
        else:
            sin, cos = math.sin(value), math.cos(value)
            poses[index] = x * cos + y * sin, y * cos - x * sin, z, origin
    return 0


@helper
def add_gradient(
    w: World, poses: Pointer[Pose], index: int, point: Vec3, force: Vec3, torque: Vec3, out: Pointer[float]
) -> None:
    """Add the transposed Jacobian of a frame times a force at `point` and a torque."""
    while index:
        frame, axis = w.frames[index], poses[index][2]
        effect = dot(axis, force if frame.sliding else cross(point - poses[index][3], force) + torque)
        out[frame.variable] += frame.multiplier * effect
        index = frame.parent


@kernel
def frame_matrices(frames: Pointer[Frame], count: int, states: Array) -> Array:
    """Transposed homogeneous matrices, shaped (state, frame, 4, 4)."""
    out = np.empty((len(states), count, 4, 4))
    for i in range(len(states)):
        frame_poses(frames, count, data(states) + i * states.shape[1], as_poses(data(out)) + i * count)
        for index in range(count):
            for column in range(4):
                out[i, index, column, 3] = 1.0 if column == 3 else 0.0
    return out
