"""Signed distances of close pairs with their gradients in joint space: what the optimisers push against.

A distance is exact where the spheres come closer than `exact_below`, and the spheres' own elsewhere.
In contact it is negative, and its depth is an estimate from the deepest sphere.
"""

import numpy as np

from ..arrays import Array
from .compile import helper, kernel, linked
from .exact import frames_of, gap_of, pair_distance, spheres_are_exact
from .gjk import stack_queries
from .kinematics import PLACED, add_lanes_gradient, load_states
from .memory import Pointer, data
from .point_distance import signed_distance
from .scan import BOUNDS, EACH_LANE, scan
from .spatial import lane_pose, norm, point_at, rotate, to_local, to_parent, xyz
from .sphere_distance import obstacle_bounds, obstacle_box, self_bounds, to_obstacle
from .tables import MAX_JOINTS, MAX_ROWS, TRIANGLES, Near, World, as_singles, stack_lanes, stack_points
from .vectors import LANES, Lanes, Vec3, first_bit, item, splat, vmin, where_less

CONTACT_LANES = 7  # point (3), normal (3), distance beyond the gap


@helper
def _sphere_bounds(w: World, near: Near, cap: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    body = w.bodies[near.body]
    if near.other < 0:
        return self_bounds(w, body, w.bodies[-1 - near.other], cap)
    box, local = obstacle_box(w, near.other), stack_lanes(12)
    to_obstacle(w, body.frame, box, local)
    lower, upper, nearest = obstacle_bounds(w, body, w.obstacles[near.other], box, local, cap, -1e30, True)
    return lower, upper, nearest, nearest


@helper
def _sphere_contact(w: World, near: Near, lane: int, sphere: int, other_sphere: int) -> tuple[float, Vec3, Vec3]:
    """Distance, point and normal for the nearest spheres."""
    frame, other_frame = frames_of(w, near)
    centre = to_parent(lane_pose(w.placed + PLACED * frame, lane), point_at(w.spheres[sphere].centre))
    if near.other < 0:
        away = centre - to_parent(
            lane_pose(w.placed + PLACED * other_frame, lane), point_at(w.spheres[other_sphere].centre)
        )
        radii = w.spheres[sphere].outer + w.spheres[other_sphere].outer
        return norm(away) - radii, centre, away / max(norm(away), 1e-12)
    piece, gradient = w.obstacles[near.other], stack_points(1)
    x, y, z = xyz(to_local(piece.pose, centre))
    distance = signed_distance(piece, x, y, z, gradient)
    return distance - w.spheres[sphere].outer, centre, rotate(piece.pose, gradient[0])


@helper
def _lowest_of_each_run(values: Lanes, lanes: int, run: int) -> int:
    chosen = 0
    for first in range(0, LANES, run):
        best = -1
        for lane in range(first, first + run):
            if lanes >> lane & 1 and (best < 0 or item(values, lane) < item(values, best)):
                best = lane
        chosen |= 0 if best < 0 else 1 << best
    return chosen


@linked
def pair_contacts(
    w: World, near: Near, lanes: int, run: int, within: float, exact_below: float, out: Pointer[Lanes]
) -> int:
    """Fill `out` with the pair's contact and then its gradient by variable. Returns the lanes closer than `within`.

    Of each `run` lanes only the closest is examined, and roughly unless it is very close.
    Other lanes get a distance of `within` and no gradient.
    """
    gap, cells, query = gap_of(w, near), as_singles(out), stack_queries(1)
    lower, upper, nearest, nearest_other = _sphere_bounds(w, near, splat(gap + within))
    lanes = _lowest_of_each_run(lower, lanes & (lower < gap + within), run)
    for k in range(CONTACT_LANES + w.dof):
        out[k] = splat(within if k == CONTACT_LANES - 1 else 0.0)
    found = 0
    while lanes:
        lane = first_bit(lanes)
        lanes &= lanes - 1
        distance, point, normal = _sphere_contact(
            w, near, lane, int(item(nearest, lane)), int(item(nearest_other, lane))
        )
        if distance < gap + exact_below and not spheres_are_exact(w, near):
            query.cap, query.floor, query.precision, query.direction = gap + within, 0.0, 1e-4, normal
            query.rough_above = gap + 0.5 * exact_below if run > 1 else np.inf
            exact = pair_distance(w, near, lane, query) if item(upper, lane) > 0.0 else 0.0
            buried = near.other >= 0 and w.obstacles[near.other].kind == TRIANGLES and distance < 0.0
            if exact > 0.0 and not (buried and distance + w.spheres[int(item(nearest, lane))].outer < -exact):
                distance, point, normal = exact, query.point, query.direction
            else:
                fatness = min(item(upper, lane) - item(lower, lane), 0.03)
                distance = min(distance + 0.5 * fatness, -1e-3)
        if distance < gap + within:
            found |= 1 << lane
            for k in range(3):
                cells[k * LANES + lane], cells[(3 + k) * LANES + lane] = item(point, k), item(normal, k)
            cells[6 * LANES + lane] = distance - gap
    if found:
        frame, other_frame = frames_of(w, near)
        add_lanes_gradient(w, frame, out, 1.0, out + CONTACT_LANES)
        add_lanes_gradient(w, other_frame, out, -1.0, out + CONTACT_LANES)
    return found


_CONTACT_SPACE = CONTACT_LANES + MAX_JOINTS


@linked
def add_contact_rows(w: World, lanes: int, run: int, within: float, margin: float) -> int:
    """Append to w.rows the contacts of the states in w.q. Each row's `first` is set to its lane."""
    contact = stack_lanes(_CONTACT_SPACE)
    cells = as_singles(contact)
    scan(w, EACH_LANE, within)
    for index in range(w.near_count):
        found = pair_contacts(w, w.near[index], lanes, run, within, 1.5 * margin, contact)
        while found and w.row_count < MAX_ROWS:
            lane, row = first_bit(found), w.rows[w.row_count]
            found &= found - 1
            row.first, row.slack, row.wanted = lane, cells[6 * LANES + lane], margin
            for j in range(w.dof):
                row.gradient[j] = cells[(CONTACT_LANES + j) * LANES + lane]
            w.row_count += 1
    return 0


@helper
def _unload(values: Pointer[Lanes], first: int, scalars: Array, gradients: Array) -> None:
    for lane in range(min(LANES, len(scalars) - first)):
        scalars[first + lane] = item(values[0], lane)
        for j in range(gradients.shape[1]):
            gradients[first + lane, j] = item(values[1 + j], lane)


@kernel
def obstacle_costs(w: World, states: Array, margin: float, exact_below: float) -> tuple[Array, Array]:
    """CHOMP's two-piece cost of each state, summed over pairs, and its gradient."""
    costs, gradients = np.empty(len(states)), np.empty(states.shape)
    contact, total = stack_lanes(_CONTACT_SPACE), stack_lanes(_CONTACT_SPACE)
    for first in range(0, len(states), LANES):
        lanes = load_states(w, data(states) + first * w.dof, len(states) - first)
        scan(w, BOUNDS, margin)
        for k in range(1 + w.dof):
            total[k] = splat(0.0)
        for index in range(w.near_count):
            if pair_contacts(w, w.near[index], lanes, 1, margin, exact_below, contact):
                distance = contact[6]
                depth = vmin(margin - distance, margin)
                total[0] += where_less(distance, 0.0, 0.5 * margin - distance, depth * depth * (0.5 / margin))
                for j in range(w.dof):
                    total[1 + j] -= contact[CONTACT_LANES + j] * depth * (1.0 / margin)
        _unload(total, first, costs, gradients)
    return costs, gradients


@kernel
def clearances(w: World, states: Array, within: float, exact_below: float) -> tuple[Array, Array]:
    """Each state's least distance beyond the gaps, at most `within`, and its gradient."""
    distances, gradients = np.empty(len(states)), np.empty(states.shape)
    contact, best = stack_lanes(_CONTACT_SPACE), stack_lanes(_CONTACT_SPACE)
    for first in range(0, len(states), LANES):
        lanes = load_states(w, data(states) + first * w.dof, len(states) - first)
        scan(w, BOUNDS, within)
        for k in range(1 + w.dof):
            best[k] = splat(0.0 if k else within)
        for index in range(w.near_count):
            if pair_contacts(w, w.near[index], lanes, 1, within, exact_below, contact):
                for k in range(w.dof, -1, -1):
                    best[k] = where_less(contact[6], best[0], contact[6 + k], best[k])
        _unload(best, first, distances, gradients)
    return distances, gradients
