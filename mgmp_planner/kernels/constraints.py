"""Position and orientation constraints as MoveIt evaluates them: their slack, its gradient, and its range."""

import math

import numpy as np

from ..arrays import Array
from .callback import CUSTOM, MOST_STATES, call_back
from .compile import helper, kernel, linked
from .kinematics import add_gradient, frame_poses
from .memory import Pointer, data
from .point_distance import nearest_piece
from .spatial import compose, norm, relative, rotate, to_local, xyz
from .tables import (
    BOX,
    EULER_ANGLES,
    MAX_FRAMES,
    MAX_JOINTS,
    MAX_ROWS,
    POSITION,
    Constraint,
    World,
    stack_doubles,
    stack_poses,
)
from .vectors import Pose, Vec3, cross, dot, item, vabs, vec3

ROUNDING = 1e-8  # so that a tolerance of zero can be met


@helper
def _euler_angles(r: Pose) -> tuple[Vec3, Pose]:
    """Intrinsic XYZ angles, and for each the axis whose angular velocity is its rate."""
    sin_b, minus_sin_a, cos_a = xyz(r[2])
    a, c = math.atan2(-minus_sin_a, cos_a), math.atan2(-item(r[1], 0), item(r[0], 0))
    cos_b = math.sqrt(minus_sin_a * minus_sin_a + cos_a * cos_a)
    rate_c = vec3(0.0, -math.sin(a), math.cos(a)) / max(cos_b, 0.05)
    rates = vec3(1.0, 0.0, 0.0) - rate_c * sin_b, vec3(0.0, math.cos(a), math.sin(a)), rate_c, rate_c
    return vec3(a, math.atan2(sin_b, cos_b), c), rates


@helper
def _logarithm(r: Pose) -> Vec3:
    (xx, yx, zx), (xy, yy, zy), (xz, yz, zz) = xyz(r[0]), xyz(r[1]), xyz(r[2])
    twice_sine, cosine = vec3(zy - yz, xz - zx, yx - xy), 0.5 * (xx + yy + zz - 1.0)
    angle, axis = math.atan2(0.5 * norm(twice_sine), cosine), twice_sine
    if cosine < -0.5:  # near a half turn the sine vanishes, but the symmetric part still shows the axis
        if xx >= max(yy, zz):
            axis = vec3(2.0 * (xx - cosine), xy + yx, xz + zx)
        else:
            axis = (
                vec3(xy + yx, 2.0 * (yy - cosine), yz + zy) if yy >= zz else vec3(xz + zx, yz + zy, 2.0 * (zz - cosine))
            )
        axis = -axis if dot(axis, twice_sine) < 0.0 else axis
    return axis * (angle / max(norm(axis), 1e-300))


@helper
def _logarithm_rate(v: Vec3, axis: Vec3) -> Vec3:
    angle = max(norm(v), 1e-3)
    return (
        axis
        + cross(v, axis) * 0.5
        + cross(v, cross(v, axis)) * ((1.0 - 0.5 * angle / math.tan(0.5 * angle)) / angle**2)
    )


@helper
def _orientation_error(c: Constraint, link: Pose) -> tuple[Vec3, Pose]:
    """The three errors, and their rate axes in the header frame. `link` is in the header frame too."""
    error = relative(c.target, link)
    if c.kind == EULER_ANGLES:
        angles, rates = _euler_angles(error)
        return angles, compose(c.target, rates)
    v = rotate(c.target, _logarithm(error))
    x, y, z = vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0)
    return v, (_logarithm_rate(v, x), _logarithm_rate(v, y), _logarithm_rate(v, z), v)


@helper
def _travel(w: World, poses: Pointer[Pose], index: int, point: Vec3, spread: Pointer[float]) -> tuple[float, float]:
    """How far a frame can carry a point, and how far it can turn."""
    shift = turn = 0.0
    while index:
        frame = w.frames[index]
        step = spread[frame.variable] * abs(frame.multiplier)
        shift += step if frame.sliding else step * norm(cross(poses[index][2], point - poses[index][3]))
        turn += 0.0 if frame.sliding else step
        index = frame.parent
    return shift, turn


@linked
def least_slack(
    w: World, constraints: Pointer[Constraint], count: int, q: Pointer[float], spread: Pointer[float]
) -> float:
    """Not negative only if every constraint holds at every state within `spread` of q. Custom ones are left out."""
    poses, slack = stack_poses(MAX_FRAMES), math.inf
    frame_poses(w.frames, w.frame_count, q, poses)
    for index in range(count):
        c = constraints[index]
        if c.kind == CUSTOM:
            continue
        in_world = compose(poses[c.frame], c.local)
        link = relative(compose(poses[c.reference_frame], c.reference), in_world)
        shift, turn = _travel(w, poses, c.frame, in_world[3], spread)
        more_shift, more_turn = _travel(w, poses, c.reference_frame, in_world[3], spread)
        if c.kind == POSITION:
            slack = min(slack, -nearest_piece(c.regions, c.region_count, link[3])[0] - shift - more_shift)
            continue
        error, turn = vabs(_orientation_error(c, link)[0]), turn + more_turn
        change = vec3(turn, turn, turn) * (0.5 * math.pi)
        if c.kind == EULER_ANGLES:
            outer = turn / math.cos(min(item(error, 1) + turn, 0.5 * math.pi))
            change = vec3(outer, turn, outer)
        for k in range(3):
            if item(c.tolerance, k) < (0.5 * math.pi if c.kind == EULER_ANGLES and k == 1 else math.pi):
                slack = min(slack, item(c.tolerance - error - change, k))
    return slack + ROUNDING


@linked
def slack_along(
    w: World, constraints: Pointer[Constraint], count: int, a: Pointer[float], b: Pointer[float], steps: int
) -> float:
    """The least slack at `steps` even steps from a to b, or the first that is negative. State a is left out."""
    none, q, slack = stack_doubles(MAX_JOINTS), stack_doubles(MAX_JOINTS), math.inf
    for step in range(steps):
        for j in range(w.dof):
            none[j], q[j] = 0.0, b[j] + (a[j] - b[j]) * step / steps
        slack = min(slack, least_slack(w, constraints, count, q, none))
        if slack < 0.0:
            return slack
    for index in range(count):
        if constraints[index].kind == CUSTOM and slack >= 0.0:
            slack = min(slack, call_back(constraints[index], a, b, min(steps, MOST_STATES), w.dof, False).slack)
    return slack


@helper
def slack_at(w: World, constraints: Pointer[Constraint], count: int, q: Pointer[float]) -> float:
    return slack_along(w, constraints, count, q, q, 1)


@helper
def _add_row(
    w: World, c: Constraint, poses: Pointer[Pose], point: Vec3, direction: Vec3, slack: float, wanted: float
) -> None:
    if w.row_count < MAX_ROWS:
        row, zero = w.rows[w.row_count], vec3(0.0, 0.0, 0.0)
        row.slack, row.wanted = slack, wanted
        for j in range(w.dof):
            row.gradient[j] = 0.0
        force, torque = (direction, zero) if c.kind == POSITION else (zero, direction)
        add_gradient(w, poses, c.frame, point, force, torque, row.gradient)
        add_gradient(w, poses, c.reference_frame, point, -force, -torque, row.gradient)
        w.row_count += 1


@helper
def _add_custom_row(w: World, c: Constraint, q: Pointer[float], share: float, most: float) -> None:
    """Its units are unknown, so it is scaled to radians of joint travel."""
    answer, slope = call_back(c, q, q, 1, w.dof, True), 0.0
    for j in range(w.dof):
        slope += answer.gradient[j] ** 2
    slope = math.sqrt(slope)
    if -math.inf < answer.slack < 0.5 * slope and slope > 0.0 and w.row_count < MAX_ROWS:
        row = w.rows[w.row_count]
        row.slack, row.wanted = answer.slack / slope, min(max(share * answer.peak / slope, 1e-4), most)
        for j in range(w.dof):
            row.gradient[j] = answer.gradient[j] / slope
        w.row_count += 1


@linked
def add_constraint_rows(
    w: World, constraints: Pointer[Constraint], count: int, q: Pointer[float], share: float, most: float
) -> int:
    """Append to w.rows both sides of each bound. Each wants `share` of its tolerance left over, but at most `most`."""
    poses = stack_poses(MAX_FRAMES)
    frame_poses(w.frames, w.frame_count, q, poses)
    for index in range(count):
        c = constraints[index]
        if c.kind == CUSTOM:
            _add_custom_row(w, c, q, share, most)
            continue
        header, in_world = compose(poses[c.reference_frame], c.reference), compose(poses[c.frame], c.local)
        link = relative(header, in_world)
        if c.kind == POSITION:  # the box around a region steers well however small the region is
            distance, outward, which = nearest_piece(c.regions, c.region_count, link[3])
            region = c.regions[which]
            error, axes, tolerance = to_local(region.pose, link[3]), region.pose, region.half
            if region.kind != BOX and distance < 4.0 * min(xyz(tolerance)):
                wanted = 0.2 * min(share * min(xyz(tolerance)), most)
                _add_row(w, c, poses, in_world[3], -rotate(header, outward), -distance, wanted)
        else:
            (error, axes), tolerance = _orientation_error(c, link), c.tolerance
        for k in range(6):
            bound, sign = item(tolerance, k >> 1), 1.0 if k & 1 else -1.0
            slack = bound + sign * item(error, k >> 1)
            if (c.kind == POSITION or bound < math.pi) and slack < 0.5:
                _add_row(w, c, poses, in_world[3], rotate(header, axes[k >> 1]) * sign, slack, min(share * bound, most))
    return 0


@kernel
def slacks(w: World, constraints: Pointer[Constraint], count: int, states: Array) -> Array:
    """For each state, the least room that a constraint leaves, in metres or radians. Negative if one is broken."""
    out = np.empty(len(states))
    for i in range(len(states)):
        out[i] = slack_at(w, constraints, count, data(states) + i * w.dof)
    return out
