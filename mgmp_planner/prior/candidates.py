"""Candidate routes, and the exact objective that the token search lowers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..kernels.edges import looks_free
from ..kernels.memory import Table
from ..kernels.probes import route_costs
from ..kernels.tables import World
from . import tokenizer
from .curves import TOKENS, WAYPOINTS, deviations, line
from .model import Prior

MARGIN = 0.015  # of the reach
LENGTH_WEIGHT = 0.5  # against about two for each waypoint in contact
HOPEFUL = 0.03  # of the reach: deeper than this in the sketch, a route cannot be free


class Candidates(NamedTuple):
    """Each array has a leading axis for the candidate."""

    tokens: Array  # (limb, token)
    confidence: Array  # (limb, token)
    embeddings: Array  # (limb, token, embedding): the codes' own, until they are polished
    residuals: Array  # (waypoint, joint): what a given route has beyond its codes
    routes: Array  # (waypoint, joint)
    costs: Array
    gradients: Array  # of the cost, by the embeddings
    depths: Array  # (token): about how far the arm is inside something there, in margins
    free: Array

    def take(self, which: Array) -> "Candidates":
        return Candidates(*(part[which] for part in self))

    def put(self, which: Array, others: "Candidates") -> None:
        for part, other in zip(self, others, strict=True):
            part[which] = other

    def best_first(self) -> "Candidates":
        return self.take(np.lexsort((self.costs, ~self.free)))


class Objective:
    """For some limbs that move from `ends[0]` to `ends[1]`. `world` says what is free; `sketch` gives the costs.

    `columns` and `signs` are shaped (limb, joint), as in a Limb.
    """

    def __init__(
        self, prior: Prior, columns: Array, signs: Array, ends: Array, limits: Array, worlds: Sequence[Table[World]]
    ) -> None:
        self.prior, self.columns, self.signs, self.limits = prior, columns, signs[:, None], limits
        self.world, self.sketch = worlds
        self.line, self.margin = line(*ends), MARGIN * float(prior.lens.reach[0])
        self._spline, self._order = prior.arrays["tokenizer.spline"].astype(float), columns.ravel().argsort()
        self._density = 3 if columns.shape[1] <= 3 else 1  # a point slips through walls that stop an arm

    def _by_limb(self, states: Array) -> Array:
        return states[..., self.columns].swapaxes(1, 2) * self.signs

    def _decoded(self, embeddings: Array) -> Array:
        points = (embeddings.reshape(-1, len(self.prior.decoder)) @ self.prior.decoder).reshape(embeddings.shape)
        points = (points * self.signs).swapaxes(1, 2).reshape(len(points), TOKENS, -1)[..., self._order]
        return self.line + self._spline @ points

    def scored(self, tokens: Array, confidence: Array, embeddings: Array, residuals: Array) -> Candidates:
        routes = (self._decoded(embeddings) + residuals).clip(*self.limits)
        costs, slopes, depths = route_costs(self.sketch, routes, self._density, self.margin, LENGTH_WEIGHT)
        by_points = self._by_limb(self._spline.T @ slopes).reshape(-1, len(self.prior.decoder))
        gradients = (by_points @ self.prior.decoder.T).reshape(embeddings.shape)
        depths, free = depths.reshape(-1, TOKENS, WAYPOINTS // TOKENS).max(axis=2), np.zeros(len(routes), bool)
        for index in np.flatnonzero(depths.max(axis=1) < HOPEFUL / MARGIN):
            free[index] = looks_free(self.world, routes[index])
        return Candidates(tokens, confidence, embeddings, residuals, routes, costs, gradients, depths, free)

    def from_tokens(self, tokens: Array, confidence: Array) -> Candidates:
        return self.scored(tokens, confidence, self.prior.codes[tokens], np.zeros((len(tokens), *self.line.shape)))

    def from_routes(self, routes: Array) -> Candidates:
        """The tokens of routes shaped (route, waypoint, joint), which stay exactly as they are."""
        embeddings = tokenizer.encode(self.prior.net, self._by_limb(deviations(routes)))
        tokens = tokenizer.nearest_codes(self.prior.net, embeddings)
        embeddings = self.prior.codes[tokens]
        return self.scored(tokens, np.full(tokens.shape, 0.5), embeddings, routes - self._decoded(embeddings))
