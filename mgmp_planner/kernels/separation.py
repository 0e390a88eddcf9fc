"""Decides on exact geometry whether a pair keeps its distance, in many states at once.

A plane that parts two pieces in one state usually parts them in the states around it, and testing a plane in all
lanes costs less than one run of GJK.
"""

from .compile import helper, linked
from .gjk import HULL, Convex, convex_distance, stack_convex, stack_queries, support
from .kinematics import PLACED
from .memory import Pointer
from .pair_distance import describe_node, piece_distance
from .spatial import (
    LanePoint,
    compose,
    lane_pose,
    lanes_square,
    lanes_to_local,
    lanes_transform,
    norm,
    relative,
    rotate,
    xyz,
)
from .tables import CONE, CYLINDER, SPHERE, TRIANGLES, Near, Piece, World, as_singles, stack_lanes
from .vectors import LANES, Lanes, Pose, Vec3, dot, first_bit, item, splat, vabs, vmax, vsqrt

BEYOND = 0.03  # metres past the limit up to which GJK looks for a better plane


@helper
def _along_axes(pose: Pose, x: Lanes, y: Lanes, z: Lanes) -> LanePoint:
    (a, b, c), (d, e, f), (g, h, i) = xyz(pose[0]), xyz(pose[1]), xyz(pose[2])
    return x * a + y * b + z * c, x * d + y * e + z * f, x * g + y * h + z * i


@helper
def _project(axis: Pointer[Lanes], direction: Vec3) -> Lanes:
    return axis[0] * item(direction, 0) + axis[1] * item(direction, 1) + axis[2] * item(direction, 2)


@helper
def _reach_along(shape: Convex, x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    """At least how far the shape extends along each lane's unit direction. It is not a lone triangle."""
    if shape.kind == HULL:
        reach, other, cells = splat(-1e30), splat(-1e30), as_singles(shape.mesh.hull)
        for block in range(shape.mesh.hull_blocks):
            for k in range(3 * LANES * block, 3 * LANES * block + LANES):
                reach, other = other, vmax(reach, x * cells[k] + y * cells[k + LANES] + z * cells[k + 2 * LANES])
        return vmax(reach, other)
    a, b, c = xyz(shape.a)
    if shape.kind == SPHERE:
        return splat(a)
    if shape.kind in (CYLINDER, CONE):
        return vsqrt(x * x + y * y) * a + vabs(z) * c
    u, v, s = xyz(shape.b)
    return vabs(x) * a + vabs(y) * b + vabs(z) * c + x * u + y * v + z * s


@helper
def _plane_gaps(local: Pointer[Lanes], first: Piece, second: Piece, shapes: Pointer[Convex], normal: Vec3) -> Lanes:
    """How far the first piece lies beyond the second along a normal, which is given in the second's own frame."""
    rounding = item(shapes[1].a, 0) if shapes[1].kind == SPHERE else 0.0
    direction = rotate(second.pose, normal)
    plane = dot(support(shapes[1], normal), normal) + rounding + dot(second.pose[3], direction)
    x, y, z = _project(local, direction), _project(local + 3, direction), _project(local + 6, direction)
    u, v, s = xyz(first.pose[3])
    centre = _project(local + 9, direction) + x * u + y * v + z * s
    x, y, z = _along_axes(first.pose, -x, -y, -z)
    return centre - _reach_along(shapes[0], x, y, z) - plane


@helper
def _ball_gaps(local: Pointer[Lanes], first: Piece, second: Piece) -> Lanes:
    """A lower bound from a ball around the first piece and a box around the second."""
    (x, y, z), (a, b, c), (u, v, s) = xyz(first.pose[3]), xyz(second.half), xyz(second.pose[3])
    px, py, pz = lanes_transform(local, x, y, z)
    px, py, pz = _along_axes(second.pose, px - u, py - v, pz - s)
    square = lanes_square(vmax(vabs(px) - a, 0.0), vmax(vabs(py) - b, 0.0), vmax(vabs(pz) - c, 0.0))
    return vsqrt(square) - (norm(first.half) + 1e-6 * (1.0 + norm(second.pose[3])))


@helper
def _closer_pieces(
    w: World, local: Pointer[Lanes], first: Piece, second: Piece, lanes: int, limit: Lanes, any_lane: bool
) -> int:
    shapes, query, closer = stack_convex(2), stack_queries(1), 0
    exact = describe_node(first, 0, shapes[0])[2] & describe_node(second, 0, shapes[1])[2]
    query.precision, query.direction = 0.0, first.half * 0.0
    while lanes and not (closer and any_lane):
        lane = first_bit(lanes)
        lanes &= lanes - 1
        w.work += 1
        query.pose = relative(second.pose, compose(lane_pose(local, lane), first.pose))
        query.direction = query.direction if norm(query.direction) > 0.5 else query.pose[3]
        query.floor = floor = item(limit, lane)
        query.rough_above = floor - BEYOND
        query.cap = floor + (BEYOND if lanes else 0.0)
        if convex_distance(shapes[0], shapes[1], query) < floor:
            query.cap = query.rough_above = floor
            closer |= int(exact or piece_distance(first, second, query) < floor) << lane
        elif lanes and shapes[0].kind < TRIANGLES:
            lanes &= ~(limit < _plane_gaps(local, first, second, shapes, query.direction))
    return closer


@linked
def closer_lanes(w: World, near: Near, lanes: int, limit: Pointer[Lanes], any_lane: bool) -> int:
    """Those of the placed lanes in which the pair is closer than the lane's limit; with `any_lane`, one may do."""
    if not lanes:
        return 0
    body, others, count, closer = w.bodies[near.body], w.obstacles + near.other, 1, 0
    local = w.placed + PLACED * body.frame  # the body's frame, in that of the other's pieces
    if near.other < 0:
        other, pose, local = w.bodies[-1 - near.other], local, stack_lanes(12)
        others, count = w.pieces + other.first_piece, other.end_piece - other.first_piece
        base = w.placed + PLACED * other.frame
        for k in range(0, 9, 3):
            for axis in range(3):
                row = base + 3 * axis
                local[k + axis] = row[0] * pose[k] + row[1] * pose[k + 1] + row[2] * pose[k + 2]
        local[9], local[10], local[11] = lanes_to_local(base, pose[9], pose[10], pose[11])
    for k in range(count):
        for index in range(body.first_piece, body.end_piece):
            open_lanes = lanes & ~closer & ~(limit[0] < _ball_gaps(local, w.pieces[index], others[k]))
            if open_lanes:
                closer |= _closer_pieces(w, local, w.pieces[index], others[k], open_lanes, limit[0], any_lane)
                if closer and any_lane:
                    return closer
    return closer
