"""Fits spheres that provably enclose a body's surface. Looser spheres cost time, never safety or reach."""

import numpy as np

from ..arrays import Array
from ..kernels.cover import choose_centres, grow_to_enclose
from ..kernels.memory import Table
from ..kernels.point_distance import field_at
from ..kernels.tables import Piece

MOST_SPHERES = 16
LEAST_EXCESS = 0.005  # metres by which a sphere may stand out, raised until MOST_SPHERES are enough
GRID_POINTS, MOST_CANDIDATES, MOST_TARGETS = 2500, 500, 700


def _bounding_box(rows: Array) -> Array:
    """Centre and half extents."""
    extents = np.einsum("nk,nkj->nj", rows["half"][:, :3], np.abs(rows["pose"][:, :3, :3]))
    low, high = (rows["pose"][:, 3, :3] - extents).min(axis=0), (rows["pose"][:, 3, :3] + extents).max(axis=0)
    return np.array([(low + high) / 2, (high - low) / 2 + 1e-6])


def _grid(box: Array) -> Array:
    """Odd counts put points on the axes of symmetry, and the outermost layer lies outside the box."""
    half = box[1].clip(box[1].max() / 40)
    spacing = (8 * half.prod() / GRID_POINTS) ** (1 / 3)
    axes = [np.arange(-count, count + 1) * spacing for count in np.ceil(half / spacing)]
    return box[0] + np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)


def fit_spheres(pieces: Table[Piece]) -> Array:
    """Rows of x, y, z, the enclosing radius, and the depth of the centre below the surface."""
    box, rng = _bounding_box(pieces.rows), np.random.default_rng(0)
    points = _grid(box)
    distances, gradients, _ = field_at(pieces, len(pieces), points)
    outside = distances >= 0
    targets = rng.permutation((points - distances[:, None] * gradients)[outside])[:MOST_TARGETS]
    deepest = np.argsort(distances * rng.uniform(0.3, 1.0, len(points)))[: min(MOST_CANDIDATES, (~outside).sum())]
    candidates = np.concatenate([points[deepest], targets[: max(MOST_CANDIDATES - len(deepest), 100)]])
    depths = -field_at(pieces, len(pieces), candidates)[0]
    offsets = candidates - box[0], targets - box[0]
    squares = (offsets[0] ** 2).sum(axis=1)[:, None] + (offsets[1] ** 2).sum(axis=1) - 2 * offsets[0] @ offsets[1].T
    apart = np.sqrt(squares.clip(0)).astype(np.float32)
    excess = max(LEAST_EXCESS, 0.06 * float(np.linalg.norm(box[1])))
    while True:
        chosen = choose_centres(apart, depths + excess, MOST_SPHERES)
        if len(chosen) <= MOST_SPHERES and (apart[chosen] <= depths[chosen, None] + excess).any(axis=0).all():
            break
        excess *= 1.2
    owners = (apart[chosen] - depths[chosen, None]).argmin(axis=0)
    radii = np.where(owners == np.arange(len(chosen))[:, None], apart[chosen], 0).max(axis=1)
    spheres = np.column_stack([candidates[chosen], radii])
    grow_to_enclose(pieces, len(pieces), box, spheres, 0.12 * excess)
    return np.column_stack([spheres, depths[chosen]])


def bounding_ball(spheres: Array) -> Array:
    """A ball (x, y, z, radius) around spheres given as rows that begin likewise."""
    centres, radii = spheres[:, :3], spheres[:, 3:4]
    centre = ((centres - radii).min(axis=0) + (centres + radii).max(axis=0)) / 2
    return np.append(centre, (np.linalg.norm(centres - centre, axis=1) + radii[:, 0]).max() + 1e-6)
