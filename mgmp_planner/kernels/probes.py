"""What the prior is shown of a scene: where trial routes are blocked, the obstacles nearby, and what routes cost."""

import math

import numpy as np

from ..arrays import Array
from .compile import kernel
from .contacts import obstacle_costs
from .edges import distance, interpolate
from .exact import frames_of
from .kinematics import load_states
from .linearise import state_rows
from .memory import data
from .point_distance import signed_distance
from .scan import EACH_LANE, scan
from .spatial import outside_box, rotate, to_local, xyz
from .tables import ALLOWED, World, as_singles, stack_points
from .vectors import ALL_LANES, LANES, first_bit, vec3

CONSTRAINT_METRES = 0.1  # of contact, for each radian or metre outside a path constraint


@kernel
def allow_neighbours(w: World, within: float) -> None:
    """Drop from w.self_gaps the pairs whose spheres are this close in each of LANES scattered postures."""
    for j in range(w.dof):
        for lane in range(LANES):
            share = 0.15 + 0.7 * ((lane + 1) * math.sqrt(2.0 + 3.1 * j) % 1.0)
            as_singles(w.q)[j * LANES + lane] = w.lower[j] + share * (w.upper[j] - w.lower[j])
    scan(w, EACH_LANE, within)
    for index in range(w.near_count):
        near = w.near[index]
        if near.other < 0 and near.lanes == ALL_LANES:
            w.self_gaps[near.body * w.body_count - 1 - near.other] = ALLOWED


@kernel
def blocked_limbs(w: World, states: Array, owners: Array, limbs: int) -> Array:
    """Shaped (limb, state): whether a limb's spheres hit the scene or itself. Limbs pass through each other."""
    blocked = np.zeros((limbs, len(states)), np.bool_)
    for first in range(0, len(states), LANES):
        used = load_states(w, data(states) + first * w.dof, len(states) - first)
        scan(w, EACH_LANE, 0.0)
        for index in range(w.near_count):
            frame, other_frame = frames_of(w, w.near[index])
            lanes = w.near[index].lanes & used
            while lanes and (other_frame == 0 or owners[other_frame] == owners[frame]):
                blocked[owners[frame], first + first_bit(lanes)] = True
                lanes &= lanes - 1
    return blocked


@kernel
def box_distances(w: World, first: int, points: Array) -> Array:
    """For each obstacle from `first` on, how close its bounding box comes to any of the points."""
    distances = np.full(w.obstacle_count - first, np.inf)
    for index in range(len(distances)):
        piece = w.obstacles[first + index]
        for p in range(len(points)):
            local = to_local(piece.pose, vec3(points[p, 0], points[p, 1], points[p, 2]))
            distances[index] = min(distances[index], outside_box(local, piece.half))
    return distances


@kernel
def obstacle_fields(w: World, chosen: Array, points: Array) -> Array:
    """Shaped (obstacle, point, 4): each chosen obstacle's own signed distance and its gradient."""
    fields, gradient = np.empty((len(chosen), len(points), 4)), stack_points(1)
    for index in range(len(chosen)):
        piece = w.obstacles[chosen[index]]
        for p in range(len(points)):
            x, y, z = xyz(to_local(piece.pose, vec3(points[p, 0], points[p, 1], points[p, 2])))
            value = signed_distance(piece, x, y, z, gradient)
            sign = -1.0 if piece.hollow else 1.0
            fields[index, p, 0] = sign * value
            fields[index, p, 1], fields[index, p, 2], fields[index, p, 3] = xyz(rotate(piece.pose, gradient[0]) * sign)
    return fields


@kernel
def route_costs(
    w: World, routes: Array, density: int, margin: float, length_weight: float
) -> tuple[Array, Array, Array]:
    """For routes shaped (route, waypoint, joint): their costs, its gradient, and each waypoint's depth in margins.

    Each segment is sampled `density` times. A contact, or a broken path constraint, costs one more than its depth.
    """
    count, size, dof = routes.shape
    costs, gradients, depths = np.zeros(count), np.zeros(routes.shape), np.zeros((count, size))
    states = np.empty((size * density, dof))
    for r in range(count):
        route, gradient = routes[r], gradients[r]
        for k in range(len(states)):
            i = k // density
            after = data(route) + min(i + 1, size - 1) * dof
            interpolate(data(route) + i * dof, after, k % density / density, dof, data(states) + k * dof)
        values, slopes = obstacle_costs(w, states, margin, -np.inf)
        if w.constraint_count:
            owners, slack, wanted, normals = state_rows(w, states, 0.0, 0.0)
            for row in range(len(owners)):
                if slack[row] < wanted[row]:
                    values[owners[row]] += CONSTRAINT_METRES * (wanted[row] - slack[row])
                    for j in range(dof):
                        slopes[owners[row], j] -= CONSTRAINT_METRES * normals[row, j]
        for k in range(1, len(states) - density):
            i, share, depth = k // density, k % density / density, values[k] / margin - 0.5
            costs[r] += (values[k] / margin + (depth > 0.0)) / density
            depths[r, i] = max(depths[r, i], depth)
            for j in range(dof):
                gradient[i, j] += slopes[k, j] * (1.0 - share) / (margin * density)
                gradient[i + 1, j] += slopes[k, j] * share / (margin * density)
        for i in range(size - 1):
            span = max(distance(data(route) + i * dof, data(route) + (i + 1) * dof, dof), 1e-9)
            costs[r] += length_weight * span
            for j in range(dof):
                pull = length_weight * (route[i + 1, j] - route[i, j]) / span
                gradient[i, j], gradient[i + 1, j] = gradient[i, j] - pull, gradient[i + 1, j] + pull
    return costs, gradients, depths
