"""Settles on exact geometry what the spheres leave open."""

import numpy as np

from ..arrays import Array
from .compile import helper, kernel, linked
from .gjk import Query, stack_queries
from .kinematics import PLACED, load_states, place_frames
from .memory import Pointer, data
from .pair_distance import piece_distance
from .scan import ANY_HIT, BOUNDS, EACH_LANE, SWEPT, reach_of, scan
from .separation import closer_lanes
from .spatial import compose, identity, lane_pose, norm, outside_box, relative, rotate, to_parent, unrotate
from .tables import Near, World, stack_lanes
from .vectors import ALL_LANES, LANES, splat, vec3

EXACT_SWEEP = 0.05  # a sweep longer than this is cheaper to split than to settle
LOCAL_SWEEP = 0.004  # one shorter than this is worth testing for a plain hit


@helper
def gap_of(w: World, near: Near) -> float:
    if near.other < 0:
        return w.self_gaps[near.body * w.body_count - 1 - near.other]
    return w.gaps[near.body * w.pack_count * LANES + near.other]


@helper
def frames_of(w: World, near: Near) -> tuple[int, int]:
    return w.bodies[near.body].frame, w.bodies[-1 - near.other].frame if near.other < 0 else 0


@helper
def spheres_are_exact(w: World, near: Near) -> bool:
    return w.bodies[near.body].only_spheres != 0 and (near.other >= 0 or w.bodies[-1 - near.other].only_spheres != 0)


@linked
def pair_distance(w: World, near: Near, lane: int, query: Query) -> float:
    """As `piece_distance`, for a pair in one placed state. The query's direction and point are in the world."""
    body, trial = w.bodies[near.body], stack_queries(1)
    pose, others, count, other_pose = (
        lane_pose(w.placed + PLACED * body.frame, lane),
        w.obstacles + near.other,
        1,
        identity(),
    )
    if near.other < 0:
        other = w.bodies[-1 - near.other]
        others, count = w.pieces + other.first_piece, other.end_piece - other.first_piece
        other_pose = lane_pose(w.placed + PLACED * other.frame, lane)
    w.work += 1
    best, trial.floor, trial.precision = query.cap, query.floor, query.precision
    trial.rough_above = query.rough_above
    for k in range(count):
        second = compose(other_pose, others[k].pose)
        in_second = relative(second, pose)
        for index in range(body.first_piece, body.end_piece):
            piece = w.pieces[index]
            trial.pose = compose(in_second, piece.pose)
            if outside_box(trial.pose[3], others[k].half) - norm(piece.half) >= best:
                continue
            trial.cap = best
            trial.direction = unrotate(second, query.direction) if norm(query.direction) > 0.5 else trial.pose[3]
            distance = piece_distance(piece, others[k], trial)
            if distance < best or best == query.cap:
                best, query.direction = distance, rotate(second, trial.direction)
                query.point = to_parent(second, trial.point)
            if best < query.floor or best <= 0.0:
                return best
    return best


@linked
def blocked_lanes(w: World, lanes: int, mode: int, extra: float) -> int:
    """The bits of the states in w.q that come within `extra` of a gap; with ANY_HIT, just whether there is one.

    With SWEPT, the next LANES bits tell the states whose surroundings could not be proved free.
    """
    hits, doubts = scan(w, mode, extra) & lanes, 0
    limit = stack_lanes(1)
    for index in range(w.near_count):
        if hits and mode == ANY_HIT:
            break
        near = w.near[index]
        open_lanes = near.lanes & lanes & ~hits & ~doubts
        if not open_lanes or spheres_are_exact(w, near):
            doubts |= open_lanes
            continue
        if mode == SWEPT:
            frame, other_frame = frames_of(w, near)
            reach = reach_of(w, frame, other_frame, mode, extra)
            short, limit[0] = reach < EXACT_SWEEP + extra, reach + gap_of(w, near)
            open_lanes = (open_lanes & ~short) | closer_lanes(w, near, open_lanes & short, limit, False)
            doubts |= open_lanes
            open_lanes &= reach < LOCAL_SWEEP + extra
        limit[0] = splat(gap_of(w, near) + extra)
        hits |= closer_lanes(w, near, open_lanes, limit, mode == ANY_HIT)
    return hits | (doubts & ~hits & ALL_LANES) << LANES if mode == SWEPT else hits


@kernel
def free_states(w: World, states: Array) -> Array:
    free = np.empty(len(states), np.bool_)
    for first in range(0, len(states), LANES):
        hits = blocked_lanes(w, load_states(w, data(states) + first * w.dof, len(states) - first), EACH_LANE, 0.0)
        for lane in range(min(LANES, len(states) - first)):
            free[first + lane] = not hits >> lane & 1
    return free


@kernel
def close_pairs(w: World, q: Array, extra: float) -> Array:
    """Rows of (body, other, distance, gap) for the pairs within `extra` of their gap, on exact geometry alone."""
    load_states(w, data(q), 1)
    scan(w, BOUNDS, extra)
    pairs, count, query = np.empty((w.near_count, 4)), 0, stack_queries(1)
    for index in range(w.near_count):
        near = w.near[index]
        query.cap, query.floor, query.precision, query.direction = gap_of(w, near) + extra, 0.0, 1e-6, vec3(0, 0, 0)
        query.rough_above = np.inf
        distance = pair_distance(w, near, 0, query)
        if distance < query.cap:
            pairs[count, 0], pairs[count, 1], pairs[count, 2] = near.body, near.other, distance
            pairs[count, 3] = gap_of(w, near)
            count += 1
    return pairs[:count]


@kernel
def first_touching(w: World, q: Array, pairs: Pointer[Near], count: int) -> int:
    """The first of these pairs that touches in state q, or -1. For bodies that the scan never compares."""
    load_states(w, data(q), 1)
    place_frames(w)
    limit = stack_lanes(1)
    limit[0] = splat(1e-6)
    for index in range(count):
        if closer_lanes(w, pairs[index], 1, limit, True):
            return index
    return -1
