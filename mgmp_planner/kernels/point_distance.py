"""Signed distance from a point to one shape, in the shape's own frame, with its gradient."""

import math

import numpy as np

from ..arrays import Array
from .bvh import TREE_STACK, leaf_corners
from .compile import helper, kernel, linked
from .memory import Pointer
from .spatial import norm, outside_box, point_at, rotate, to_local, xyz
from .tables import BOX, CELLS, CONE, CYLINDER, SPHERE, Mesh, Piece, stack_doubles, stack_ints, stack_points
from .vectors import Vec3, cross, dot, item, vabs, vec3, vmax, vmin, vround, where_less


@helper
def box_distance(point: Vec3, half: Vec3) -> tuple[float, Vec3]:
    past = vabs(point) - half
    signs = where_less(point, 0.0, -1.0, 1.0)
    outside = vmax(past, 0.0)
    distance = norm(outside)
    if distance > 0.0:
        return distance, signs * outside / distance
    x, y, z = xyz(past)
    if x >= max(y, z):
        return x, signs * vec3(1.0, 0.0, 0.0)
    return (y, signs * vec3(0.0, 1.0, 0.0)) if y >= z else (z, signs * vec3(0.0, 0.0, 1.0))


@helper
def _cone_section_distance(point: Vec3, radius: float, half_height: float) -> tuple[float, Vec3]:
    """In the half plane (distance from the axis, 0, height)."""
    rim, tip = vec3(radius, 0.0, -half_height), vec3(0.0, 0.0, half_height)
    slant = tip - rim
    to_side = point - rim - slant * min(max(dot(point - rim, slant) / max(dot(slant, slant), 1e-300), 0.0), 1.0)
    to_base = point - vec3(min(item(point, 0), radius), 0.0, -half_height)
    offset = to_side if dot(to_side, to_side) < dot(to_base, to_base) else to_base
    inside = item(point, 2) > -half_height and dot(point - rim, vec3(2 * half_height, 0.0, radius)) < 0.0
    sign, distance = -1.0 if inside else 1.0, norm(offset)
    return sign * distance, offset * (sign / max(distance, 1e-300))


@helper
def triangle_weights(a: Vec3, b: Vec3, c: Vec3) -> tuple[float, float]:
    """The weights of b and c in the triangle's point nearest to the origin. The triangle may be degenerate."""
    ab, ac, bc = b - a, c - a, c - b
    normal = cross(ab, ac)
    area = dot(normal, normal)
    if area > 1e-24 * dot(ab, ab) * dot(ac, ac):
        u, v = dot(cross(ac, a), normal) / area, dot(cross(a, ab), normal) / area
        if u >= 0.0 and v >= 0.0 and u + v <= 1.0:
            return u, v
    on_ab = min(max(-dot(a, ab) / max(dot(ab, ab), 1e-300), 0.0), 1.0)
    on_ac = min(max(-dot(a, ac) / max(dot(ac, ac), 1e-300), 0.0), 1.0)
    on_bc = min(max(-dot(b, bc) / max(dot(bc, bc), 1e-300), 0.0), 1.0)
    p, q, r = a + ab * on_ab, a + ac * on_ac, b + bc * on_bc
    if dot(p, p) <= min(dot(q, q), dot(r, r)):
        return on_ab, 0.0
    return (0.0, on_ac) if dot(q, q) <= dot(r, r) else (1.0 - on_bc, on_bc)


@helper
def _node_square(piece: Piece, index: int, point: Vec3, enough: float) -> float:
    """A lower bound on the squared distance to what a node holds."""
    node = piece.mesh.nodes[index]
    offset, half = point - point_at(node.centre), point_at(node.half)
    outside = vmax(vabs(offset) - half, 0.0)
    square = dot(outside, outside)
    if square >= enough or piece.kind == CELLS:
        return square
    slab = piece.mesh.slabs[index]
    height = dot(offset, point_at(slab.normal))
    above, sideways = max(height - slab.high, slab.low - height, 0.0), offset - point_at(slab.normal) * height
    beside = max(dot(sideways, sideways) - dot(vabs(sideways), half), 0.0)
    return max(square, (above * above + beside * beside / max(dot(sideways, sideways), 1e-300)) * (1 - 1e-6))


@helper
def leaf_distance(piece: Piece, index: int, point: Vec3) -> tuple[float, Vec3]:
    node = piece.mesh.nodes[index]
    if piece.kind == CELLS:
        return box_distance(point - point_at(node.centre), point_at(node.half))
    a, b, c = leaf_corners(piece.mesh, node)
    u, v = triangle_weights(a - point, b - point, c - point)
    away = point - (a + (b - a) * u + (c - a) * v)
    distance = norm(away)
    return distance, away / max(distance, 1e-300)


@linked
def nearest_leaf(piece: Piece, x: float, y: float, z: float, cap: float) -> int:
    """Its index, or -1 if none is closer than `cap`."""
    mesh, stack, squares = piece.mesh, stack_ints(TREE_STACK), stack_doubles(TREE_STACK)
    point, best, leaf = vec3(x, y, z), cap, -1
    stack[0], squares[0], top = 0, 0.0, 1
    while top and best > 0.0:
        top -= 1
        index = stack[top]
        node = mesh.nodes[index]
        if squares[top] >= best * best:
            continue
        if node.link >= 0:
            first = _node_square(piece, index + 1, point, best * best)
            second = _node_square(piece, node.link, point, best * best)
            near, far = (top + 1, top) if first < second else (top, top + 1)
            stack[near], squares[near], stack[far], squares[far] = index + 1, first, node.link, second
            top += 2
            continue
        distance = leaf_distance(piece, index, point)[0]
        if distance < best:
            best, leaf = distance, index
    return leaf


@linked
def surface_distance(piece: Piece, x: float, y: float, z: float, cap: float, gradient: Pointer[Vec3]) -> float:
    """Signed for solids and cells; triangles have no inside here. A mesh further than `cap` reports `cap`."""
    point, kind = vec3(x, y, z), piece.kind
    if kind == BOX:
        distance, direction = box_distance(point, piece.half)
    elif kind == SPHERE:
        distance, direction = norm(point) - item(piece.half, 0), point / max(norm(point), 1e-300)
    elif kind in (CYLINDER, CONE):
        radius, _, half_height = xyz(piece.half)
        radial = math.sqrt(x * x + y * y)
        if kind == CONE:
            distance, direction = _cone_section_distance(vec3(radial, 0.0, z), radius, half_height)
        else:
            distance, direction = box_distance(vec3(radial, 0.0, z), vec3(radius, 1e30, half_height))
        outward = item(direction, 0) / max(radial, 1e-300)
        direction = vec3(x * outward, y * outward, item(direction, 2))
    else:
        leaf = nearest_leaf(piece, x, y, z, cap)
        distance, direction = (cap, vec3(0.0, 0.0, 0.0)) if leaf < 0 else leaf_distance(piece, leaf, point)
    gradient[0] = direction
    return distance


@helper
def _encloses(mesh: Mesh, point: Vec3) -> bool:
    """By the parity of crossings, which does not depend on how the faces are wound."""
    ray = vec3(0.5377, 0.6193, 0.5721)  # along no edge that a person would draw
    stack, inside = stack_ints(TREE_STACK), False
    stack[0], top = 0, 1
    while top:
        top -= 1
        index = stack[top]
        node = mesh.nodes[index]
        middle, spread = (point_at(node.centre) - point) / ray, (point_at(node.half) + 1e-6) / ray
        if max(max(xyz(middle - spread)), 0.0) > min(xyz(middle + spread)):
            continue
        if node.link >= 0:
            stack[top], stack[top + 1] = index + 1, node.link
            top += 2
            continue
        a, b, c = leaf_corners(mesh, node)
        a, b, c = a - point, b - point, c - point
        volume = dot(cross(a, b), c)
        if min(dot(cross(a, b), ray) * volume, dot(cross(b, c), ray) * volume, dot(cross(c, a), ray) * volume) > 0.0:
            inside = not inside
    return inside


@linked
def grid_sample(piece: Piece, x: float, y: float, z: float, offset: Pointer[float], leaf: Pointer[int]) -> float:
    """The signed distance at the mesh's nearest grid point, how far away that point is, and its nearest leaf.

    Each value depends on its cell alone, so threads may fill the grid at once and results do not depend on history.
    """
    mesh, point = piece.mesh, vec3(x, y, z)
    last = vec3(mesh.grid_shape[0] - 1, mesh.grid_shape[1] - 1, mesh.grid_shape[2] - 1)
    cell = vmin(vmax(vround(point / mesh.cell + last * 0.5), 0.0), last)
    i, j, k = xyz(cell)
    index = (int(i) * mesh.grid_shape[1] + int(j)) * mesh.grid_shape[2] + int(k)
    centre = (cell - last * 0.5) * mesh.cell
    if mesh.grid[index] == 0.0 or mesh.grid_leaves[index] == 0:
        x, y, z = xyz(centre)
        found = max(nearest_leaf(piece, x, y, z, 1e30), 0)
        distance, mesh.grid_leaves[index] = leaf_distance(piece, found, centre)[0], found + 1
        mesh.grid[index] = -distance if mesh.closed and _encloses(mesh, centre) else distance + 1e-12
    offset[0], leaf[0] = norm(point - centre), mesh.grid_leaves[index] - 1
    return mesh.grid[index]


@linked
def signed_distance(piece: Piece, x: float, y: float, z: float, gradient: Pointer[Vec3]) -> float:
    """As `surface_distance`, and also negative inside a closed mesh."""
    distance = surface_distance(piece, x, y, z, 1e30, gradient)
    if piece.kind <= CONE or not piece.mesh.closed or piece.hollow or outside_box(vec3(x, y, z), piece.half) > 0.0:
        return distance
    if _encloses(piece.mesh, vec3(x, y, z)):
        gradient[0] = -gradient[0]
        return -distance
    return distance


@helper
def nearest_piece(pieces: Pointer[Piece], count: int, point: Vec3) -> tuple[float, Vec3, int]:
    """Signed distance to the union of posed pieces, its gradient, and the piece that gives it."""
    best, direction, which = np.inf, vec3(0.0, 0.0, 0.0), -1
    gradient = stack_points(1)
    for index in range(count):
        local = to_local(pieces[index].pose, point)
        if outside_box(local, pieces[index].half) <= max(best, 0.0):
            x, y, z = xyz(local)
            distance = signed_distance(pieces[index], x, y, z, gradient)
            if distance < best:
                best, direction, which = distance, rotate(pieces[index].pose, gradient[0]), index
    return best, direction, which


@kernel
def field_at(pieces: Pointer[Piece], count: int, points: Array) -> tuple[Array, Array, Array]:
    distances, gradients, nearest = np.empty(len(points)), np.empty((len(points), 3)), np.empty(len(points), np.int64)
    for i in range(len(points)):
        distances[i], direction, nearest[i] = nearest_piece(
            pieces, count, vec3(points[i, 0], points[i, 1], points[i, 2])
        )
        gradients[i, 0], gradients[i, 1], gradients[i, 2] = xyz(direction)
    return distances, gradients, nearest
