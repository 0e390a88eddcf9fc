"""Exact distance between any two pieces: both trees are walked at once, and GJK decides at the leaves."""

from .bvh import leaf_corners
from .compile import helper, linked
from .gjk import HULL, Convex, Query, convex_distance, stack_convex, stack_queries
from .spatial import norm, outside_box, point_at, to_local, to_parent
from .tables import BOX, CELLS, TRIANGLES, Piece, stack_ints
from .vectors import Vec3, vec3


@helper
def describe_node(piece: Piece, index: int, shape: Convex) -> tuple[Vec3, Vec3, bool]:
    """Set `shape` to a convex set around this node. Return the node's box, and whether the set is exact."""
    centre = vec3(0.0, 0.0, 0.0)
    if piece.kind < TRIANGLES:
        shape.kind, shape.a, shape.b = piece.kind, piece.half, centre
        return centre, piece.half, True
    mesh = piece.mesh
    if index == 0 and mesh.hull_blocks:
        shape.kind, shape.mesh = HULL, mesh
        return centre, piece.half, mesh.convex != 0
    node = mesh.nodes[index]
    centre, half = point_at(node.centre), point_at(node.half)
    if node.link >= 0 or piece.kind == CELLS:
        shape.kind, shape.a, shape.b = BOX, half, centre
    else:
        shape.kind = TRIANGLES
        shape.a, shape.b, shape.c = leaf_corners(mesh, node)
    return centre, half, node.link < 0


@helper
def _children(piece: Piece, index: int, towards: Vec3) -> tuple[int, int]:
    """The further child, then the nearer one."""
    nodes = piece.mesh.nodes
    first, second = index + 1, nodes[index].link + 0
    to_first = outside_box(towards - point_at(nodes[first].centre), point_at(nodes[first].half))
    to_second = outside_box(towards - point_at(nodes[second].centre), point_at(nodes[second].half))
    return (second, first) if to_first < to_second else (first, second)


@linked
def piece_distance(first: Piece, second: Piece, query: Query) -> float:
    """A lower bound on the distance, at most the query's cap. Below the query's floor it says only that much."""
    shapes, trial, stack = stack_convex(2), stack_queries(1), stack_ints(320)
    trial.pose, trial.precision, trial.direction = query.pose, query.precision, query.direction
    trial.rough_above = query.rough_above
    best, top = query.cap, 2
    stack[0] = stack[1] = 0
    while top:
        top -= 2
        i, j = stack[top], stack[top + 1]
        centre_a, half_a, exact_a = describe_node(first, i, shapes[0])
        centre_b, half_b, exact_b = describe_node(second, j, shapes[1])
        a_in_b, b_in_a = to_parent(query.pose, centre_a), to_local(query.pose, centre_b)
        size_a, size_b = norm(half_a), norm(half_b)
        if (
            max(outside_box(a_in_b - centre_b, half_b) - size_a, outside_box(b_in_a - centre_a, half_a) - size_b)
            >= best
        ):
            continue
        exact = exact_a and exact_b
        hulls = (exact_a or shapes[0].kind == HULL) and (exact_b or shapes[1].kind == HULL)
        trial.cap, trial.floor = best, query.floor if exact else min(best, query.rough_above) if hulls else best
        distance = convex_distance(shapes[0], shapes[1], trial)
        if distance >= best:
            if best == query.cap:
                query.direction = trial.direction  # a good guess for the next state
        elif exact or (hulls and distance >= query.rough_above):
            best, query.direction, query.point = distance, trial.direction, trial.point
            if best < query.floor or best <= 0.0:
                break
        elif exact_b or (not exact_a and size_a > size_b):
            stack[top], stack[top + 2] = _children(first, i, b_in_a)
            stack[top + 3] = j
            top += 4
        else:
            stack[top + 1], stack[top + 3] = _children(second, j, a_in_b)
            stack[top + 2] = i
            top += 4
    return best
