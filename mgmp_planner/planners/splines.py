"""The clamped quadratic B-spline that planners shape, as matrices that act on its control points."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .terms import smoothness_matrix

STIFFNESS = 0.5  # the weight of bending against length: a bend forces the arm to slow down


class Spline(NamedTuple):
    """What depends on the number of control points alone. The two ends never move."""

    shares: Array  # where the control points lie along a straight line
    energy: Array  # the smoothness matrix, scaled so that a straight line costs its length squared
    compliance: Array  # how the control points yield to a push: the inverse of `energy`
    modes: Array  # (control point, mode): the smoothest shapes first, each of unit energy


@cache
def spline_of(pieces: int, stiffness: float = STIFFNESS) -> Spline:
    spans = np.ones(pieces + 1)
    spans[[0, -1]] = 0.5
    energy = pieces * smoothness_matrix(spans, stiffness)
    stiffnesses, shapes = np.linalg.eigh(energy[1:-1, 1:-1])
    modes = np.pad(shapes * np.sign(shapes[0]) / np.sqrt(stiffnesses), ((1, 1), (0, 0)))
    return Spline(np.append(0.0, spans.cumsum()) / pieces, energy, modes @ modes.T, modes)


def bases(pieces: int, places: Array) -> tuple[Array, Array]:
    """Matrices that take control points to the states, and the velocities, at places between 0 and `pieces`."""
    piece, rows = np.minimum(places.astype(int), pieces - 1), np.arange(len(places))
    u, early, late = places - piece, np.where(piece == 0, 1.0, 0.5), np.where(piece == pieces - 1, 1.0, 0.5)
    matrices = np.zeros((2, len(places), pieces + 2))
    matrices[:, rows, piece] = early * (1 - u) ** 2, -2 * early * (1 - u)
    matrices[:, rows, piece + 2] = late * u * u, 2 * late * u
    matrices[:, rows, piece + 1] = [[1.0], [0.0]] - matrices.sum(axis=2)
    return matrices[0], matrices[1]


@cache
def even_basis(controls: int, samples: int) -> Array:
    """Takes control points to evenly spaced samples, from end to end."""
    return bases(controls - 2, np.linspace(0, controls - 2, samples))[0]


def curve(controls: Array, density: int = 8) -> Array:
    """The spline as a polyline."""
    pieces = len(controls) - 2
    return even_basis(len(controls), density * pieces + 1) @ controls if pieces else controls
