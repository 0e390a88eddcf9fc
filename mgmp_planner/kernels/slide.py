"""Steps in joint space that move a hand along a line, hardly turning it: the way out of most shelves and bins.

A twist fills the first six lanes of a Lanes value: the shift in metres, then the turn in radians times LEVER.
"""

from .compile import helper
from .kinematics import PLACED, place_frames
from .memory import Pointer
from .spatial import lane_point, lane_pose
from .tables import MAX_JOINTS, World, stack_lanes
from .vectors import Lanes, Vec3, cross, item, splat, with_item

LEVER = 0.2  # metres that count as much as one radian of turn
DAMPING = 1e-4


@helper
def twist(shift: Vec3, turn: Vec3) -> Lanes:
    both = splat(0.0)
    for k in range(3):
        both = with_item(with_item(both, k, item(shift, k)), 3 + k, LEVER * item(turn, k))
    return both


@helper
def place_state(w: World, q: Pointer[float]) -> None:
    for j in range(w.dof):
        w.q[j] = splat(q[j])
    place_frames(w)


@helper
def backwards(w: World, hand: int) -> Vec3:
    """Along the last joint's axis, away from the tool, in the placed state."""
    return lane_point(w.placed + (PLACED * hand + 6), 0) * (-1.0 if w.frames[hand].bound[2] >= 0.0 else 1.0)


@helper
def _jacobian(w: World, hand: int, columns: Pointer[Lanes]) -> None:
    centre = lane_point(w.placed + (PLACED * hand + 12), 0)
    for j in range(w.dof):
        columns[j] = splat(0.0)
    while hand:
        frame, (_, _, axis, origin) = w.frames[hand], lane_pose(w.placed + PLACED * hand, 0)
        column = twist(axis, axis * 0.0) if frame.sliding else twist(cross(axis, centre - origin), axis)
        columns[frame.variable] += column * frame.multiplier
        hand = frame.parent


@helper
def _damped_solution(columns: Pointer[Lanes], count: int, error: Lanes, rows: Pointer[Lanes]) -> None:
    """Leaves in lane 6 of `rows` the y for which (J Jᵀ + DAMPING) y = error, by Gauss-Jordan elimination."""
    for i in range(6):
        row = with_item(with_item(splat(0.0), i, DAMPING), 6, item(error, i))
        for j in range(count):
            row += columns[j] * item(columns[j], i)
        rows[i] = row
    for i in range(6):
        pivot = rows[i] * (1.0 / item(rows[i], i))
        for k in range(6):
            rows[k] -= pivot * item(rows[k], i)
        rows[i] = pivot


@helper
def slide(w: World, hand: int, q: Pointer[float], wanted: Lanes, drift: Pointer[float], out: Pointer[float]) -> None:
    """The state nearest to q + drift that moves the hand by the wanted twist, to first order. State q must be placed.

    A joint that this would take past a limit stays where it is.
    """
    columns, rows, stopped = stack_lanes(MAX_JOINTS), stack_lanes(6), 0
    _jacobian(w, hand, columns)
    for _ in range(3):
        error, before = wanted, stopped
        for j in range(w.dof):
            error -= columns[j] * drift[j]
        _damped_solution(columns, w.dof, error, rows)
        for j in range(w.dof):
            out[j] = q[j] + drift[j]
            for i in range(6):
                out[j] += item(columns[j], i) * item(rows[i], 6)
            if stopped >> j & 1 or not w.lower[j] <= out[j] <= w.upper[j]:
                stopped, out[j], columns[j] = stopped | 1 << j, q[j], splat(0.0)
        if stopped == before:
            break
