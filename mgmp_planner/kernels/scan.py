"""Finds the pairs that are close in any of the states in w.q. Every collision query starts here.

Each frame has a ball around its position in all lanes, which is tested against LANES obstacles or frames at once.
What remains goes through the frame's bound, each body's bound, and last the body's spheres.
"""

from .compile import helper, linked
from .kinematics import PLACED, bound_sweeps, place_frames
from .memory import Pointer
from .spatial import lanes_square, lanes_transform
from .sphere_distance import near_box, obstacle_bounds, obstacle_box, self_bounds, to_obstacle
from .tables import PACK_FIELDS, World, as_singles, stack_lanes
from .vectors import ALL_LANES, LANES, Lanes, first_bit, greatest, item, splat, vsqrt

ANY_HIT = 0  # stop at the first certain hit
EACH_LANE = 1
SWEPT = 2  # every state within w.spread of w.q
BOUNDS = 3  # list the pairs whose bounds are close, without trusting the spheres, which may leave a core uncovered
SELF_GAP = 1e-3  # more than any gap between two bodies


@helper
def reach_of(w: World, frame: int, other_frame: int, mode: int, extra: float) -> Lanes:
    """The distance beyond their gap that two frames must show. Obstacles belong to frame 0."""
    if mode != SWEPT:
        return splat(extra)
    depth = w.shared_depth[frame * w.frame_count + other_frame]
    reach = w.sweeps[frame * w.frame_count + depth] + extra
    return reach + w.sweeps[other_frame * w.frame_count + depth] if depth < w.frames[other_frame].depth else reach


@helper
def _note(w: World, body: int, other: int, lanes: int) -> None:
    if lanes:
        near = w.near[w.near_count]
        near.body, near.other, near.lanes = body, other, lanes
        w.near_count += 1


@helper
def _boxes_within(pack: Pointer[Lanes], x: float, y: float, z: float, reach: Lanes) -> int:
    u, v, s = lanes_transform(pack, x, y, z)
    return near_box(pack, u, v, s, reach)


@helper
def _against_obstacle(w: World, index: int, obstacle: int, reach: Lanes, mode: int, extra: float) -> int:
    frame, piece, centre = w.frames[index], w.obstacles[obstacle], w.placed + (PLACED * index + 12)
    box, stride = obstacle_box(w, obstacle), w.pack_count * LANES
    x, y, z = lanes_transform(box, centre[0], centre[1], centre[2])
    largest_gap = as_singles(w.frame_gaps)[index * stride + obstacle]
    if not near_box(box, x, y, z, reach + (frame.bound[3] + largest_gap)):
        return 0
    hits, local = 0, stack_lanes(12)
    to_obstacle(w, index, box, local)
    for b in range(frame.first_body, frame.end_body):
        body, gap = w.bodies[b], w.gaps[b * stride + obstacle]
        x, y, z = lanes_transform(local, body.bound[0], body.bound[1], body.bound[2])
        close = near_box(box, x, y, z, reach + (body.bound[3] + gap))
        if close and mode != BOUNDS:
            enough = gap + extra if mode == ANY_HIT else -1e30
            lower, upper, _ = obstacle_bounds(w, body, piece, box, local, reach + gap, enough, False)
            hits |= upper < gap + extra
            close = lower < reach + gap
            if hits and mode == ANY_HIT:
                break
        _note(w, b, obstacle, close)
    return hits


@helper
def _against_frame(w: World, index: int, other_index: int, mode: int, extra: float) -> int:
    frame, other_frame = w.frames[index], w.frames[other_index]
    pose, other_pose = w.placed + PLACED * index, w.placed + PLACED * other_index
    reach = reach_of(w, index, other_index, mode, extra)
    span = reach + (frame.bound[3] + other_frame.bound[3] + SELF_GAP)
    if not lanes_square(pose[12] - other_pose[12], pose[13] - other_pose[13], pose[14] - other_pose[14]) < span * span:
        return 0
    hits = 0
    for b in range(frame.first_body, frame.end_body):
        body = w.bodies[b]
        x, y, z = lanes_transform(pose, body.bound[0], body.bound[1], body.bound[2])
        span = reach + (body.bound[3] + other_frame.bound[3] + SELF_GAP)
        if not lanes_square(x - other_pose[12], y - other_pose[13], z - other_pose[14]) < span * span:
            continue
        for o in range(other_frame.first_body, other_frame.end_body):
            other, gap = w.bodies[o], w.self_gaps[b * w.body_count + o]
            if gap < 0.0:
                continue
            u, v, s = lanes_transform(other_pose, other.bound[0], other.bound[1], other.bound[2])
            span = reach + (body.bound[3] + other.bound[3] + gap)
            close = lanes_square(x - u, y - v, z - s) < span * span
            if close and mode != BOUNDS:
                lower, upper, _, _ = self_bounds(w, body, other, reach + gap)
                hits |= upper < gap + extra
                close = lower < reach + gap
            _note(w, b, -1 - o, close)
    return hits


@helper
def _ball(w: World, index: int) -> Pointer[float]:
    """A frame's x, y, z and radius in w.balls, LANES apart."""
    return as_singles(w.balls + 4 * (index >> 4)) + (index & (LANES - 1))


@helper
def _scan_obstacles(w: World, index: int, mode: int, extra: float) -> int:
    centre, reach = w.placed + (PLACED * index + 12), reach_of(w, index, 0, mode, extra)
    x, y, z = item(centre[0], LANES // 2), item(centre[1], LANES // 2), item(centre[2], LANES // 2)
    stray = vsqrt(lanes_square(centre[0] - x, centre[1] - y, centre[2] - z))
    radius = greatest(stray + reach) + w.frames[index].bound[3]
    ball, hits = _ball(w, index), 0
    ball[0], ball[LANES], ball[2 * LANES], ball[3 * LANES] = x, y, z, radius
    for first in range(0, w.pack_count, LANES):
        packs = (1 << min(w.pack_count - first, LANES)) - 1
        if w.pack_count > 2:
            group = w.packs + PACK_FIELDS * (w.pack_count + (first >> 4))
            packs &= _boxes_within(group, x, y, z, splat(radius + w.largest_gap))
        while packs:
            pack = first + first_bit(packs)
            packs &= packs - 1
            close = _boxes_within(
                w.packs + PACK_FIELDS * pack, x, y, z, w.frame_gaps[index * w.pack_count + pack] + radius
            )
            while close:
                hits |= _against_obstacle(w, index, pack * LANES + first_bit(close), reach, mode, extra)
                close &= close - 1
                if hits and mode == ANY_HIT:
                    return hits
    return hits


@helper
def _scan_self(w: World, index: int, mode: int, extra: float) -> int:
    ball, hits, blocks = _ball(w, index), 0, (w.frame_count + LANES - 1) >> 4
    for block in range(blocks):
        close, others = w.partners[index * blocks + block], w.balls + 4 * block
        span = others[3] + (ball[3 * LANES] + SELF_GAP)
        close &= lanes_square(others[0] - ball[0], others[1] - ball[LANES], others[2] - ball[2 * LANES]) < span * span
        while close:
            hits |= _against_frame(w, index, block * LANES + first_bit(close), mode, extra)
            close &= close - 1
            if hits and mode == ANY_HIT:
                return hits
    return hits


@linked
def scan(w: World, mode: int, extra: float) -> int:
    """List in w.near the pairs that may be within `extra` of their gap. Returns the lanes where one certainly is."""
    place_frames(w)
    if mode == SWEPT:
        bound_sweeps(w)
    w.near_count, hits = 0, 0
    w.work += 1
    for index in range(w.end_frame - 1, w.first_frame - 1, -1):  # the hand is the likeliest to hit
        if w.frames[index].first_body < w.frames[index].end_body:
            hits |= _scan_obstacles(w, index, mode, extra)
            if hits and mode == ANY_HIT:
                return ALL_LANES
    for index in range(w.end_frame - 1, w.first_frame, -1):
        hits |= _scan_self(w, index, mode, extra)
        if hits and mode == ANY_HIT:
            return ALL_LANES
    return hits
