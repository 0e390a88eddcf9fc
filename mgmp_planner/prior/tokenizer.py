"""The VQ-VAE that turns a route's deviation from the straight line into TOKENS codes, and back.

The decoder is a linear convolution onto the control points of a spline with fixed ends. So every sequence of codes is
a smooth route from the exact start to the exact goal, and a gradient passes back through one matrix.
"""

import numpy as np

from ..arrays import Array
from ..planners.splines import even_basis
from .curves import TOKENS, WAYPOINTS, fade, middles
from .layers import Layers, Tensor

HIDDEN = 64
_BEFORE, _AFTER = [0, *range(TOKENS - 1)], [*range(1, TOKENS), TOKENS - 1]


def fixed_weights() -> dict[str, Array]:
    """`spline` takes control points to waypoints; `fit` goes back by least squares, preferring smooth ones."""
    spline = even_basis(TOKENS + 2, WAYPOINTS)[:, 1:-1] * fade(middles(TOKENS))
    steps = np.diff(np.eye(TOKENS), axis=0)
    fit = np.linalg.solve(spline.T @ spline + 0.1 * steps.T @ steps, spline.T)
    return {"tokenizer.spline": spline.astype(np.float32), "tokenizer.fit": fit.astype(np.float32)}


def shapes(dof: int) -> dict[str, tuple[int, int]]:
    """Of the linear layers."""
    return {"encoder.in": (3 * dof, HIDDEN), "encoder.out": (HIDDEN, dof), "decoder": (3 * dof, dof)}


def _windows(net: Layers, x: Tensor) -> Tensor:
    return net.joined([x[..., _BEFORE, :], x, x[..., _AFTER, :]])


def encode(net: Layers, deviations: Tensor) -> Tensor:
    """(..., waypoint, joint) to embeddings (..., token, joint), where distance is about how far the arm moves."""
    points = net["tokenizer.fit"] @ deviations * net["tokenizer.metric"]
    return points + net.perceptron("encoder", _windows(net, points))


def nearest_codes(net: Layers, embeddings: Tensor) -> Tensor:
    codes = net["tokenizer.codes"]
    return ((codes * codes).sum(-1) - 2 * embeddings @ codes.T).argmin(-1)


def control_points(net: Layers, embeddings: Tensor) -> Tensor:
    return (embeddings + _windows(net, embeddings) @ net["decoder.matrix"]) / net["tokenizer.metric"]


def decode(net: Layers, embeddings: Tensor) -> Tensor:
    return net["tokenizer.spline"] @ control_points(net, embeddings)
