"""Fits a few spheres around a body's surface."""

import numpy as np

from ..arrays import Array
from .compile import helper, kernel
from .memory import Pointer
from .point_distance import nearest_piece
from .spatial import norm, xyz
from .tables import Piece, stack_points
from .vectors import Vec3, vec3


@helper
def _row(points: Array, index: int) -> Vec3:
    return vec3(points[index, 0], points[index, 1], points[index, 2])


@kernel
def choose_centres(distances: Array, radii: Array, most: int) -> Array:
    """Greedy set cover. `distances` is (candidate, surface point). Returns over `most` candidates on failure."""
    covers = np.empty(distances.shape, np.bool_)
    gains = np.zeros(len(radii), np.int64)
    for point in range(distances.shape[1]):
        for candidate in range(len(radii)):
            covers[candidate, point] = distances[candidate, point] <= radii[candidate]
            gains[candidate] += covers[candidate, point]
    covered, chosen, count = np.zeros(distances.shape[1], np.bool_), np.empty(most + 1, np.int64), 0
    while count <= most:
        best = 0
        for candidate in range(len(radii)):
            best = candidate if gains[candidate] > gains[best] else best
        if gains[best] == 0:
            break
        chosen[count], count = best, count + 1
        for point in range(distances.shape[1]):
            if covers[best, point] and not covered[point]:
                covered[point] = True
                for candidate in range(len(radii)):
                    gains[candidate] -= covers[candidate, point]
    return chosen[:count]


@kernel
def grow_to_enclose(pieces: Pointer[Piece], count: int, box: Array, spheres: Array, finest: float) -> None:
    """Grow the spheres (x, y, z, radius) until they provably hold the surface, which lies in `box` (centre, half).

    A cell is split until it misses the surface, fits in a sphere, or is so small that a sphere may as well grow.
    """
    centres, halves = stack_points(256), stack_points(256)
    centres[0], halves[0], top = _row(box, 0), _row(box, 1), 1
    while top:
        top -= 1
        centre, half = centres[top], halves[top]
        reach, shortfall, nearest = norm(half), np.inf, 0
        for index in range(len(spheres)):
            needed = norm(centre - _row(spheres, index)) + reach - spheres[index, 3]
            if needed < shortfall:
                shortfall, nearest = needed, index
        if shortfall <= 0.0 or abs(nearest_piece(pieces, count, centre)[0]) > reach:
            continue
        if reach <= finest:
            spheres[nearest, 3] += shortfall
            continue
        x, y, z = xyz(half)
        cut = vec3(x, 0.0, 0.0) if x >= max(y, z) else vec3(0.0, y, 0.0) if y >= z else vec3(0.0, 0.0, z)
        centres[top], centres[top + 1] = centre - cut * 0.5, centre + cut * 0.5
        halves[top] = halves[top + 1] = half - cut * 0.5
        top += 2
