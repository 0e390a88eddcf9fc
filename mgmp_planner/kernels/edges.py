"""Quick checks of straight motions at sampled states, spread along the motion so that a hit shows early."""

import math

from ..arrays import Array
from .compile import helper, kernel, linked
from .constraints import slack_along
from .exact import blocked_lanes
from .kinematics import set_lane
from .memory import Pointer, data
from .proof import PROVED, prove
from .scan import ANY_HIT
from .tables import MAX_JOINTS, World, stack_doubles
from .vectors import ALL_LANES, LANES, lane_numbers

SEARCH_EXTRA = 3e-5  # kept in the search beyond what the certifier asks, so that what is found can be certified
_TWO_STATES = 2 * MAX_JOINTS


@helper
def distance(a: Pointer[float], b: Pointer[float], dof: int) -> float:
    square = 0.0
    for j in range(dof):
        square += (a[j] - b[j]) * (a[j] - b[j])
    return math.sqrt(square)


@helper
def copy_state(source: Pointer[float], dof: int, out: Pointer[float]) -> None:
    for j in range(dof):
        out[j] = source[j]


@helper
def interpolate(a: Pointer[float], b: Pointer[float], share: float, dof: int, out: Pointer[float]) -> None:
    for j in range(dof):
        out[j] = a[j] + (b[j] - a[j]) * share


@helper
def polyline_length(points: Pointer[float], count: int, dof: int) -> float:
    length = 0.0
    for i in range(count - 1):
        length += distance(points + i * dof, points + (i + 1) * dof, dof)
    return length


@helper
def _keeps_constraints(w: World, a: Pointer[float], b: Pointer[float]) -> bool:
    steps = 4 + int(distance(a, b, w.dof) / w.resolution)
    return slack_along(w, w.constraints, w.constraint_count, a, b, steps) >= 0.0


@helper
def load_edge(w: World, a: Pointer[float], b: Pointer[float], lead: float) -> None:
    """Put evenly spaced states in w.q. The first lies `lead` spacings from a; with a lead of 1, the last is b."""
    share = (lane_numbers() + lead) * (1.0 / LANES)
    for j in range(w.dof):
        w.q[j] = share * (b[j] - a[j]) + a[j]


@linked
def edge_free(w: World, a: Pointer[float], b: Pointer[float], glanced: bool) -> bool:
    """Checks b and the states before it, at most w.resolution apart. If `glanced`, a lead of 1 is known to pass."""
    dof = w.dof
    blocks = max(1, math.ceil(distance(a, b, dof) / (w.resolution * LANES) - 1e-9))
    for block in range(glanced, blocks):
        load_edge(w, a, b, (blocks - block) / blocks)
        if blocked_lanes(w, ALL_LANES, ANY_HIT, SEARCH_EXTRA):
            return False
    if w.constraint_count and not _keeps_constraints(w, a, b):
        return False
    if w.prove_edges:
        ends = stack_doubles(_TWO_STATES)
        copy_state(a, dof, ends)
        copy_state(b, dof, ends + dof)
        return prove(w, ends, 1, 1, SEARCH_EXTRA) == PROVED
    return True


@linked
def polyline_free(w: World, points: Pointer[float], count: int) -> bool:
    dof, q = w.dof, stack_doubles(MAX_JOINTS)
    length = polyline_length(points, count, dof)
    blocks = max(1, math.ceil(length / (w.resolution * LANES)))
    for block in range(blocks):
        segment, behind, span = 0, 0.0, distance(points, points + dof, dof)
        for lane in range(LANES):
            along = length * (lane + (block * 0.618034 + 0.5) % 1.0) / LANES
            while along > behind + span and segment < count - 2:
                segment, behind = segment + 1, behind + span
                span = distance(points + segment * dof, points + (segment + 1) * dof, dof)
            interpolate(
                points + segment * dof, points + (segment + 1) * dof, (along - behind) / max(span, 1e-12), dof, q
            )
            set_lane(w, lane, q)
        if blocked_lanes(w, ALL_LANES, ANY_HIT, SEARCH_EXTRA):
            return False
    for i in range(count - 1 if w.constraint_count else 0):
        if not _keeps_constraints(w, points + i * dof, points + (i + 1) * dof):
            return False
    return not w.prove_edges or prove(w, points, count - 1, 1, SEARCH_EXTRA) == PROVED


@kernel
def looks_free(w: World, points: Array) -> bool:
    return polyline_free(w, data(points), len(points)) != 0
