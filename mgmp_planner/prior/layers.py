"""The few operations that the networks are made of. Planning runs them in NumPy, and training in torch.

The networks are written once, against this interface, so that planning never has to import torch.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

Tensor: TypeAlias = Any


class Layers:
    """Weights by name, with what applies them."""

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        self.weights = weights

    def __getitem__(self, name: str) -> Tensor:
        return self.weights[name]

    def linear(self, name: str, x: Tensor) -> Tensor:
        """The matrix is stored as (input, output)."""
        y = x.reshape(-1, x.shape[-1]) @ self[f"{name}.matrix"]
        y += self[f"{name}.bias"]
        return y.reshape(*x.shape[:-1], -1)

    def perceptron(self, name: str, x: Tensor) -> Tensor:
        return self.linear(f"{name}.out", self.relu(self.linear(f"{name}.in", x)))

    def relu(self, x: Tensor) -> Tensor:
        return np.maximum(x, np.float32(0), out=x)

    def normalised(self, x: Tensor) -> Tensor:
        """To a root mean square of one along the last axis."""
        return x * (np.einsum("...i,...i->...", x, x) * (1 / x.shape[-1]) + 1e-5)[..., None] ** -0.5

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        scores = keys @ queries.swapaxes(-1, -2) * (1 / math.sqrt(queries.shape[-1]))
        shares = np.exp(scores - scores.max(axis=-2, keepdims=True))
        return (shares / shares.sum(axis=-2, keepdims=True)).swapaxes(-1, -2) @ values

    def joined(self, parts: Sequence[Tensor]) -> Tensor:
        return np.concatenate(parts, axis=-1)

    def largest(self, x: Tensor, axis: int) -> Tensor:
        return x.max(axis=axis)

    def split(self, x: Tensor, count: int) -> Sequence[Tensor]:
        size = x.shape[-1] // count
        return [x[..., first : first + size] for first in range(0, x.shape[-1], size)]

    def rows(self, table: Tensor, indices: Tensor) -> Tensor:
        return table[indices]
