"""Rough inverse kinematics for LANES seeds at once, in float32. It aims at the middle of each narrow constraint.

Its postures are only seeds: wide constraints, moving frames and exact tolerances are left to `ik.settle`.
"""

from .compile import helper, linked
from .kinematics import PLACED, add_lanes_gradient, place_frames
from .memory import Pointer
from .spatial import compose, lanes_rotate, lanes_square, lanes_transform, xyz
from .tables import MAX_JOINTS, POSITION, ROTATION_VECTOR, Constraint, World, stack_lanes
from .vectors import Lanes, item, splat, vabs, vmax, vmin, vsqrt, where_less

ITERATIONS, PULLED_ITERATIONS = 28, 20
PULL = 0.5  # the share of the way home that each step asks for, along the goal
LONGEST_STEP = 0.7
TURN_LENGTH = 0.3  # metres that a radian of orientation counts for
WIDE_REGION, WIDE_ANGLE = 0.1, 0.5
MOST_ROWS = 18
_JACOBIAN, _GRAM = MOST_ROWS * MAX_JOINTS, MOST_ROWS * MOST_ROWS


@helper
def _position_rows(w: World, c: Constraint, which: int, errors: Pointer[Lanes], jacobian: Pointer[Lanes]) -> None:
    contact, target = stack_lanes(6), compose(c.reference, c.regions[which % c.region_count].pose)[3]
    x, y, z = xyz(c.local[3])
    contact[0], contact[1], contact[2] = lanes_transform(w.placed + PLACED * c.frame, x, y, z)
    for k in range(3):
        for axis in range(3):
            contact[3 + axis] = splat(1.0 if axis == k else 0.0)
        errors[k] = item(target, k) - contact[k]
        add_lanes_gradient(w, c.frame, contact, 1.0, jacobian + k * w.dof)


@helper
def _orientation_rows(w: World, c: Constraint, errors: Pointer[Lanes], jacobian: Pointer[Lanes]) -> None:
    target = compose(c.reference, c.target)
    ex = ey = ez = trace = splat(0.0)
    for k in range(3):
        u, v, s = xyz(c.local[k])
        x, y, z = lanes_rotate(w.placed + PLACED * c.frame, u, v, s)
        u, v, s = xyz(target[k])
        ex, ey, ez = ex + (y * s - z * v), ey + (z * u - x * s), ez + (x * v - y * u)
        trace += x * u + y * v + z * s
    scale = TURN_LENGTH / vsqrt(vmax(1.0 + trace, 1e-6))  # gives twice the sine of half the angle
    errors[0], errors[1], errors[2] = ex * scale, ey * scale, ez * scale
    index = c.frame
    while index:
        frame = w.frames[index]
        for k in range(0 if frame.sliding else 3):
            jacobian[k * w.dof + frame.variable] += w.placed[PLACED * index + 6 + k] * (TURN_LENGTH * frame.multiplier)
        index = frame.parent


@helper
def _is_narrow(c: Constraint) -> bool:
    if c.kind == POSITION:
        return max(xyz(c.regions[0].half)) < WIDE_REGION
    return c.kind <= ROTATION_VECTOR and max(xyz(c.tolerance)) < WIDE_ANGLE


@helper
def _solve(gram: Pointer[Lanes], count: int, values: Pointer[Lanes]) -> None:
    """In place, by elimination on the lower triangle of a positive definite matrix."""
    for k in range(count):
        gram[k * count + k] = 1.0 / gram[k * count + k]
        for i in range(k + 1, count):
            ratio = gram[i * count + k] * gram[k * count + k]
            values[i] -= ratio * values[k]
            for j in range(k + 1, i + 1):
                gram[i * count + j] -= ratio * gram[j * count + k]
    for k in range(count - 1, -1, -1):
        for i in range(k + 1, count):
            values[k] -= gram[i * count + k] * values[i]
        values[k] *= gram[k * count + k]


@linked
def approach_goal(
    w: World, constraints: Pointer[Constraint], count: int, lower: Pointer[float], upper: Pointer[float],
    home: Pointer[float], pull: float, which: int, misses: Pointer[Lanes],
) -> int:  # fmt: skip
    """Move the states in w.q by damped least squares, and leave in `misses` how far off each ends, in metres.

    `which` picks among a region's shapes. A joint that presses on a limit drops out until it is pulled away again.
    """
    errors, jacobian, gram = stack_lanes(MOST_ROWS), stack_lanes(_JACOBIAN), stack_lanes(_GRAM)
    active, step, dof = stack_lanes(MAX_JOINTS), stack_lanes(MAX_JOINTS), w.dof
    for j in range(dof):
        active[j] = splat(1.0)
    for iteration in range(ITERATIONS + 1):
        place_frames(w)
        rows, square = 0, splat(0.0)
        for index in range(count):
            c = constraints[index]
            if rows < MOST_ROWS and c.reference_frame == 0 and _is_narrow(c):
                for k in range(rows * dof, (rows + 3) * dof):
                    jacobian[k] = splat(0.0)
                if c.kind == POSITION:
                    _position_rows(w, c, which, errors + rows, jacobian + rows * dof)
                else:
                    _orientation_rows(w, c, errors + rows, jacobian + rows * dof)
                square += lanes_square(errors[rows], errors[rows + 1], errors[rows + 2])
                rows += 3
        misses[0] = vsqrt(square)
        if rows == 0 or iteration == ITERATIONS:
            break
        share = vmax(1.0 - 5.0 * misses[0], 0.0) * (PULL * pull if iteration < PULLED_ITERATIONS else 0.0)
        for j in range(dof):
            step[j] = (home[j] - w.q[j]) * share
        for r in range(rows):
            for j in range(dof):
                errors[r] -= jacobian[r * dof + j] * active[j] * step[j]
            for other in range(r + 1):
                total = 0.1 * square + 1e-5 if other == r else splat(0.0)
                for j in range(dof):
                    total += jacobian[r * dof + j] * active[j] * jacobian[other * dof + j]
                gram[r * rows + other] = total
        _solve(gram, rows, errors)
        longest = splat(LONGEST_STEP)
        for j in range(dof):
            for r in range(rows):
                step[j] += jacobian[r * dof + j] * errors[r]
            longest = vmax(longest, vabs(step[j] * active[j]))
        for j in range(dof):
            moved = w.q[j] + step[j] * active[j] * (LONGEST_STEP / longest)
            w.q[j] = vmin(vmax(moved, lower[j]), upper[j])
            active[j] = where_less(where_less(step[j], 0.0, moved - lower[j], upper[j] - moved), 1e-6, 0.0, 1.0)
    return 0
