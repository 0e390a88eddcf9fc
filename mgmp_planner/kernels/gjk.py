"""Distance between two convex sets by the Gilbert-Johnson-Keerthi algorithm.

The value returned is the gap across a separating plane, so it is a lower bound however the iteration ends.
"""

import math

from .compile import helper, linked
from .memory import Pointer, Struct, stack_allocator
from .point_distance import triangle_weights
from .spatial import lane_point, norm, to_parent, unrotate, xyz
from .tables import BOX, CONE, CYLINDER, SPHERE, TRIANGLES, Mesh, stack_doubles, stack_points
from .vectors import Pose, Vec3, cross, dot, first_bit, greatest, item, splat, vec3, vmax, where_less

HULL = -1


class Convex(Struct):
    kind: int
    a: Vec3  # half extents, or a triangle's first corner
    b: Vec3  # a box's centre, or the second corner
    c: Vec3
    mesh: Mesh


class Query(Struct):
    """Two shapes, and how much must be known about their distance. Results are in the second shape's frame."""

    pose: Pose  # of the first shape in the second
    cap: float  # any distance above this is as good as another
    floor: float  # any distance below this is as bad as another
    precision: float
    rough_above: float  # a distance above this may be a quarter of its excess too low, or that of a hull
    direction: Vec3  # from the second shape to the first: a guess going in, the answer coming out
    point: Vec3  # on the first shape


stack_convex, stack_queries = stack_allocator(Convex), stack_allocator(Query)


@helper
def _hull_support(mesh: Mesh, direction: Vec3) -> Vec3:
    x, y, z = xyz(direction)
    best, block = splat(-1e30), splat(0.0)
    for index in range(mesh.hull_blocks):
        vertices = mesh.hull + 3 * index
        reach = vertices[0] * x + vertices[1] * y + vertices[2] * z
        block, best = where_less(best, reach, index, block), vmax(reach, best)
    lane = first_bit(~(best < greatest(best)))
    return lane_point(mesh.hull + 3 * int(item(block, lane)), lane)


@helper
def support(shape: Convex, direction: Vec3) -> Vec3:
    """The shape's furthest point along a direction. A sphere counts as its centre."""
    kind = shape.kind
    if kind == BOX:
        return shape.b + where_less(direction, 0.0, -shape.a, shape.a)
    if kind == HULL:
        return _hull_support(shape.mesh, direction)
    if kind == TRIANGLES:
        corner = shape.a if dot(shape.a - shape.b, direction) > 0.0 else shape.b
        return corner if dot(corner - shape.c, direction) > 0.0 else shape.c
    if kind in (CYLINDER, CONE):
        (x, y, z), (radius, _, half_height) = xyz(direction), xyz(shape.a)
        radial = math.sqrt(x * x + y * y)
        if kind == CONE and 2 * half_height * z > radius * radial:
            return vec3(0.0, 0.0, half_height)
        scale = radius / radial if radial > 1e-150 else 0.0
        return vec3(x * scale, y * scale, half_height if kind == CYLINDER and z > 0.0 else -half_height)
    return vec3(0.0, 0.0, 0.0)


@helper
def _reduce(simplex: Pointer[Vec3], count: int, weights: Pointer[float]) -> bool:
    """Weigh the simplex's corners to give its point nearest to the origin. False if it holds the origin."""
    last = count - 1
    if count == 4:
        a, b, c, d = simplex[0], simplex[1], simplex[2], simplex[3]
        u, v, s, t = dot(cross(b, c), d), -dot(cross(a, c), d), dot(cross(a, b), d), -dot(cross(a, b), c)
        if min(u, v, s, t) > 1e-24 or max(u, v, s, t) < -1e-24:
            return False
    best = math.inf
    for face in range(3 if count == 4 else 1):  # the newest corner is always part of the answer
        i, j = min(face, last), min((face + 1) % 3, last)
        u, v = triangle_weights(simplex[last], simplex[i], simplex[j])
        point = simplex[last] * (1.0 - u - v) + simplex[i] * u + simplex[j] * v
        if dot(point, point) < best:
            best = dot(point, point)
            weights[0] = weights[1] = weights[2] = 0.0
            weights[last] = 1.0 - u - v
            weights[i] += u
            weights[j] += v
    return True


@linked
def convex_distance(first: Convex, second: Convex, query: Query) -> float:
    """A lower bound, exact to the query's precision between its floor and its cap. At most 0 on contact."""
    rounding = (item(first.a, 0) if first.kind == SPHERE else 0.0) + (item(second.a, 0) if second.kind == SPHERE else 0)
    simplex, on_first, weights = stack_points(4), stack_points(4), stack_doubles(4)
    pose, count, lower, upper = query.pose, 0, 0.0, math.inf
    direction = query.direction if dot(query.direction, query.direction) > 1e-20 else vec3(1.0, 0.0, 0.0)
    direction = direction / norm(direction)
    for _ in range(64):
        on_first[count] = to_parent(pose, support(first, unrotate(pose, -direction)))
        simplex[count] = on_first[count] - support(second, direction)
        gap = dot(simplex[count], direction)
        if gap > lower:
            lower, query.direction = gap, direction
        leeway = query.precision + 0.25 * max(lower - rounding - query.rough_above, 0.0)
        settled = upper - lower < leeway and query.floor < query.cap and lower - rounding >= query.floor
        if lower - rounding >= query.cap or settled or upper - lower < 1e-7:
            break
        if not _reduce(simplex, count + 1, weights):
            break
        nearest, witness, kept = vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 0.0), 0
        for i in range(count + 1):
            if weights[i] > 1e-14:
                nearest, witness = nearest + simplex[i] * weights[i], witness + on_first[i] * weights[i]
                simplex[kept], on_first[kept] = simplex[i], on_first[i]
                kept += 1
        count, upper, query.point = kept, norm(nearest), witness
        if upper - rounding < query.floor or upper < 1e-9:
            break
        direction = nearest / upper
    return lower - rounding
