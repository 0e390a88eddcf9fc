"""Bounds on the distance from a body to an obstacle or to another body, from its spheres, in all lanes at once."""

from typing import Any

import numpy as np

from .compile import helper, linked
from .kinematics import PLACED
from .memory import Pointer
from .point_distance import grid_sample, leaf_distance, surface_distance
from .spatial import lanes_compose, lanes_corner_distance, lanes_square, lanes_to_local, lanes_transform
from .tables import (
    CONE,
    CYLINDER,
    PACK_FIELDS,
    TRIANGLES,
    Body,
    Piece,
    World,
    as_singles,
    stack_doubles,
    stack_ints,
    stack_lanes,
    stack_points,
)
from .vectors import LANES, Lanes, first_bit, splat, vabs, vec3, vmax, vmin, vsqrt, where_less

Box = tuple[float, ...]
BITS = 62  # spheres that one integer marks
_SLACK = 1e-5  # added to a cap, so that rounding hides nothing below it


@helper
def obstacle_box(w: World, obstacle: int) -> Box:
    """One lane of a pack, as scalars."""
    f = as_singles(w.packs + PACK_FIELDS * (obstacle >> 4)) + (obstacle & (LANES - 1))
    return (
        f[0], f[LANES], f[2 * LANES], f[3 * LANES], f[4 * LANES], f[5 * LANES], f[6 * LANES], f[7 * LANES],
        f[8 * LANES], f[9 * LANES], f[10 * LANES], f[11 * LANES], f[12 * LANES], f[13 * LANES], f[14 * LANES],
        f[15 * LANES],
    )  # fmt: skip


@helper
def primitive_distance(kind: int, box: Box, x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    """Exact for a box, sphere or cylinder; for other shapes, the distance to their box."""
    if kind == CYLINDER:
        radial, axial = vsqrt(x * x + y * y) - box[12], vabs(z) - box[14]
        across, along = vmax(radial, 0.0), vmax(axial, 0.0)
        return vsqrt(across * across + along * along) + vmin(vmax(radial, axial), 0.0)
    return lanes_corner_distance(vabs(x) - box[12], vabs(y) - box[13], vabs(z) - box[14]) - box[15]


@helper
def near_box(box: Any, x: Lanes, y: Lanes, z: Lanes, reach: Lanes) -> int:
    """The lanes whose point, in the box's frame, is within `reach` of it. Much quicker than the distance."""
    square = lanes_square(vmax(vabs(x) - box[12], 0.0), vmax(vabs(y) - box[13], 0.0), vmax(vabs(z) - box[14], 0.0))
    reach = reach + box[15]
    return square < reach * vabs(reach)


@linked
def refine_distances(piece: Piece, values: Pointer[Lanes], lanes: int, settled: int, signed: bool, exact: bool) -> int:
    """Turn distances to a cone's or mesh's box into those to the shape, where they are below a cap.

    `values` holds x, y, z, the cap and the distance. Unless `signed`, triangles have no inside, as in MoveIt.
    Unless `exact`, a close upper bound will do if it is below the cap, and always in the `settled` lanes.
    """
    offset, leaf, gradient, cells = stack_doubles(1), stack_ints(1), stack_points(1), as_singles(values)
    while lanes:
        lane = first_bit(lanes)
        lanes &= lanes - 1
        x, y, z, cap = cells[lane], cells[LANES + lane], cells[2 * LANES + lane], np.float64(cells[3 * LANES + lane])
        distance, known = -1.0, False
        if piece.kind >= TRIANGLES:
            sample = grid_sample(piece, x, y, z, offset, leaf)
            distance = (abs(sample) if piece.kind == TRIANGLES else sample) - offset[0]
            if signed and piece.kind == TRIANGLES and not piece.hollow and sample + offset[0] < 0.0:
                distance, known = sample + offset[0], True
            elif distance >= cap:
                known = True
            elif not exact:
                distance = leaf_distance(piece, leaf[0], vec3(x, y, z))[0]
                known = bool(distance < cap - 2 * _SLACK) or settled >> lane & 1 != 0
        cells[4 * LANES + lane] = distance if known else surface_distance(piece, x, y, z, cap, gradient)
    return 0


@helper
def to_obstacle(w: World, frame: int, box: Box, local: Pointer[Lanes]) -> None:
    lanes_compose(box, w.placed + PLACED * frame, local)


@helper
def obstacle_bounds(
    w: World, body: Body, piece: Piece, box: Box, local: Pointer[Lanes], cap: Lanes, enough: float, signed: bool
) -> tuple[Lanes, Lanes, Lanes]:
    """The distances of the outer and of the inner spheres, both valid below `cap`, and the nearest outer sphere.

    From a mesh they may be a little too high, but the first is below `cap` whenever the true one is.
    It stops early once any lane's upper bound is below `enough`.
    """
    lower, upper, nearest = splat(1e30), splat(1e30), splat(0.0)
    kind, values, within, cap = piece.kind, stack_lanes(5), cap, cap + _SLACK
    for index in range(body.first_sphere, body.end_sphere):
        sphere = w.spheres[index]
        x, y, z = lanes_transform(local, sphere.centre[0], sphere.centre[1], sphere.centre[2])
        reach = (vmin(cap, vmax(lower, 0.0)) if signed else cap) + sphere.outer
        close = near_box(box, x, y, z, reach)
        if not close:
            continue
        distance = primitive_distance(kind, box, x, y, z)
        if kind >= CONE:
            values[0], values[1], values[2], values[3], values[4] = x, y, z, reach, distance
            refine_distances(piece, values, close, lower < within, signed, signed and body.only_spheres != 0)
            distance = values[4]
        nearest = where_less(distance - sphere.outer, lower, index, nearest)
        lower, upper = vmin(lower, distance - sphere.outer), vmin(upper, distance - sphere.inner)
        if upper < enough:
            break
    return lower, upper, nearest


@helper
def _spheres_near(w: World, body: Body, first: int, other: Body, cap: Lanes) -> int:
    """Bits for the body's spheres, from this one on, that come within `cap` of the other's bound."""
    pose, other_pose, bound = w.placed + PLACED * body.frame, w.placed + PLACED * other.frame, other.bound
    x, y, z = lanes_transform(other_pose, bound[0], bound[1], bound[2])
    x, y, z = lanes_to_local(pose, x, y, z)
    near, cap = 0, cap + bound[3]
    for bit in range(min(body.end_sphere - first, BITS)):
        sphere = w.spheres[first + bit]
        reach = cap + sphere.outer
        square = lanes_square(x - sphere.centre[0], y - sphere.centre[1], z - sphere.centre[2])
        near |= int((square < reach * reach) != 0) << bit
    return near


@helper
def self_bounds(w: World, body: Body, other: Body, cap: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """As `obstacle_bounds`, with the nearest sphere of each body."""
    lower, upper, nearest, nearest_other = splat(1e30), splat(1e30), splat(0.0), splat(0.0)
    pose, other_pose = w.placed + PLACED * body.frame, w.placed + PLACED * other.frame
    for first_other in range(other.first_sphere, other.end_sphere, BITS):
        others = _spheres_near(w, other, first_other, body, cap)
        for first in range(body.first_sphere, body.end_sphere if others else 0, BITS):
            own = _spheres_near(w, body, first, other, cap)
            while own:
                index, own, partners = first + first_bit(own), own & (own - 1), others
                sphere = w.spheres[index]
                x, y, z = lanes_transform(pose, sphere.centre[0], sphere.centre[1], sphere.centre[2])
                x, y, z = lanes_to_local(other_pose, x, y, z)
                while partners:
                    other_index, partners = first_other + first_bit(partners), partners & (partners - 1)
                    partner = w.spheres[other_index]
                    square = lanes_square(x - partner.centre[0], y - partner.centre[1], z - partner.centre[2])
                    reach = cap + (sphere.outer + partner.outer)
                    if square < reach * reach:
                        distance = vsqrt(square)
                        gap = distance - (sphere.outer + partner.outer)
                        nearest = where_less(gap, lower, index, nearest)
                        nearest_other = where_less(gap, lower, other_index, nearest_other)
                        lower = vmin(lower, gap)
                        if min(sphere.inner, partner.inner) >= 0.0:
                            upper = vmin(upper, distance - (sphere.inner + partner.inner))
    return lower, upper, nearest, nearest_other
