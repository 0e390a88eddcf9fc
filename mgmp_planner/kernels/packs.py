"""Lays obstacles out for the scan: near ones together, LANES to a pack, each as a rounded oriented box."""

import numpy as np

from ..arrays import Array
from .compile import helper, kernel
from .memory import Pointer, data
from .spatial import identity, norm, outside_box, relative, unrotate
from .tables import ALLOWED, PACK_FIELDS, SPHERE, TRIANGLES, Piece, World, as_lanes
from .vectors import LANES, Pose, Vec3, greatest, item, splat, vabs, vec3, vmax, vmin

ROUNDING = 4e-7  # float32's error on a length, with room to spare


@helper
def _write(packs: Array, index: int, pose: Pose, half: Vec3, radius: float) -> None:
    inverse, fields = (
        relative(pose, identity()),
        data(packs) + (index >> 4) * PACK_FIELDS * LANES + (index & (LANES - 1)),
    )
    for k in range(3):
        for column in range(4):
            fields[(3 * column + k) * LANES] = item(inverse[column], k)
        fields[(12 + k) * LANES] = item(half, k)
    fields[15 * LANES] = radius


@kernel
def within_reach(pieces: Pointer[Piece], count: int, root: Array, reach: float) -> tuple[Array, Array]:
    """Move pieces, in place, into the frame of `root` (a transposed matrix). Return those in reach, with a sort key."""
    base = (
        vec3(root[0, 0], root[0, 1], root[0, 2]),
        vec3(root[1, 0], root[1, 1], root[1, 2]),
        vec3(root[2, 0], root[2, 1], root[2, 2]),
        vec3(root[3, 0], root[3, 1], root[3, 2]),
    )
    kept, keys, found = np.empty(count, np.int64), np.zeros(count, np.int64), 0
    for index in range(count):
        pose = pieces[index].pose = relative(base, pieces[index].pose)
        if outside_box(unrotate(pose, pose[3]), pieces[index].half) <= reach:
            cell = vmin(vmax(pose[3] / reach + 1.0, 0.0), 1.999) * 128.0
            for bit in range(24):  # Morton order
                keys[found] |= (int(item(cell, bit % 3)) >> bit // 3 & 1) << bit
            kept[found], found = index, found + 1
    return kept[:found], keys[:found]


@kernel
def pack_obstacles(pieces: Pointer[Piece], count: int, packs: Array) -> Array:
    """Fill the zeroed float32 `packs`, then after them the packs' own boxes. Returns each obstacle's rounding error."""
    pack_count, errors = (count + LANES - 1) >> 4, np.zeros(LANES * ((count + LANES - 1) >> 4), np.float32)
    for pack in range(pack_count):
        low, high = vec3(1e30, 1e30, 1e30), vec3(-1e30, -1e30, -1e30)
        for index in range(pack * LANES, min(count, (pack + 1) * LANES)):
            pose, half, ball = pieces[index].pose, pieces[index].half, pieces[index].kind == SPHERE
            _write(packs, index, pose, half * (0.0 if ball else 1.0), item(half, 0) if ball else 0.0)
            errors[index] = ROUNDING * (norm(pose[3]) + (norm(half) if pieces[index].kind >= TRIANGLES else 0.0))
            extent = vabs(pose[0]) * item(half, 0) + vabs(pose[1]) * item(half, 1) + vabs(pose[2]) * item(half, 2)
            low, high = vmin(low, pose[3] - extent), vmax(high, pose[3] + extent)
        x, y, z, _ = identity()
        _write(packs, pack_count * LANES + pack, (x, y, z, (low + high) * 0.5), (high - low) * 0.50001, 0.0)
    return errors


@kernel
def summarise_gaps(w: World) -> None:
    """Fill w.frame_gaps and w.largest_gap from w.gaps."""
    largest = splat(0.0)
    for index in range(w.frame_count):
        for pack in range(w.pack_count):
            gaps = splat(ALLOWED)
            for body in range(w.frames[index].first_body, w.frames[index].end_body):
                gaps = vmax(gaps, as_lanes(w.gaps)[body * w.pack_count + pack])
            w.frame_gaps[index * w.pack_count + pack], largest = gaps, vmax(largest, gaps)
    w.largest_gap = greatest(largest)
