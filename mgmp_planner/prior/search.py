"""Geometry-guided token search, and the polish that follows it. Both change candidates in place."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from .candidates import Candidates, Objective
from .curves import TOKENS
from .proposals import Proposer, drawn_from

MOST_REMASKED = 0.4
PROPOSALS, SWEEPS = 16, 2  # codes for each remasked position; screenings for each pass of the transformer
SHAKES = 8
TRUST = 0.15  # the largest change of an embedding over which the gradient is believed
POLISH_STEP, MOMENTUM = 0.06, 0.5
_NEIGHBOURS = 0.5 ** np.abs(np.arange(TOKENS) - np.arange(TOKENS)[:, None])


@dataclass(frozen=True)
class Method:
    """The defaults are MGMP; other values are the paper's ablations."""

    rounds: int = 3
    by_geometry: bool = True  # what chooses the positions to remask
    by_confidence: bool = True
    screened: bool = True  # to first order; otherwise the likeliest codes are verified
    verified: int = 2  # of the proposals
    polish: int = 5  # momentum steps


def _remasked(candidates: Candidates, method: Method, rng: Generator) -> Array:
    """A few positions around a graze, and more around a deep or long collision."""
    shape, colliding = candidates.tokens.shape, candidates.depths > 0
    priority = rng.uniform(0.7, 1.3, shape)
    if method.by_geometry:
        pulls = np.sqrt(np.square(candidates.gradients).sum(axis=-1))
        pulls /= pulls.max(axis=(1, 2), keepdims=True) + 1e-12
        priority *= (pulls + colliding[:, None] * pulls.max(axis=2, keepdims=True)) @ _NEIGHBOURS
    if method.by_confidence:
        priority *= 1.5 - 0.5 * candidates.confidence
    counts = np.minimum(2 + colliding.sum(axis=1) + candidates.depths.max(axis=1), MOST_REMASKED * TOKENS * shape[1])
    ranks = (-priority.reshape(len(counts), -1)).argsort(axis=1).argsort(axis=1)
    return (ranks < counts.astype(int)[:, None]).reshape(shape)


def _proposals(odds: Array) -> tuple[Array, Array]:
    """The likeliest codes of each row, and their probabilities."""
    codes = np.argpartition(odds, -PROPOSALS, axis=1)[:, -PROPOSALS:]
    return codes, np.take_along_axis(odds, codes, axis=1)


def _shortlist(
    objective: Objective, now: Candidates, masked: Array, codes: Array, odds: Array, method: Method
) -> Array:
    """For each masked position, the ranks in `codes` of those worth verifying."""
    scores = -np.log(odds + 1e-12)
    if method.screened:
        moves, pulls = objective.prior.codes[codes] - now.embeddings[masked][:, None], now.gradients[masked]
        gains = np.einsum("pke,pe->pk", moves, pulls)
        scores += 3.0 * np.tanh(gains / (TRUST * np.linalg.norm(pulls, axis=1, keepdims=True) + 0.5))
    return scores.argsort(axis=1)[:, : method.verified]


def _keep_better(candidates: Candidates, which: Array, trials: Candidates) -> None:
    """`trials` holds the same number for each of these candidates, side by side."""
    costs = np.where(trials.free, -1 / trials.costs, trials.costs).reshape(len(which), -1)
    better = costs.min(axis=1) < candidates.costs[which]
    chosen = costs.argmin(axis=1) + costs.shape[1] * np.arange(len(which))
    candidates.put(which[better], trials.take(chosen[better]))


def search_round(
    objective: Objective, proposer: Proposer, candidates: Candidates, method: Method, rng: Generator
) -> None:
    """Remask, propose, screen and verify, for each candidate that is not yet free."""
    which = np.flatnonzero(~candidates.free)
    now = candidates.take(which)
    masked = _remasked(now, method, rng)
    codes, odds = _proposals(proposer.odds(now.tokens, masked))
    rows = np.arange(len(codes))[:, None]
    for _ in range(SWEEPS):
        ranks = _shortlist(objective, now, masked, codes, odds, method)
        tokens, confidence, embeddings, residuals = (np.repeat(part[:, None], method.verified, 1) for part in now[:4])
        for part, values in zip((tokens, confidence), (codes, odds), strict=True):
            np.moveaxis(part, 1, 3)[masked] = values[rows, ranks]
        np.moveaxis(embeddings, 1, 3)[masked] = objective.prior.codes[codes[rows, ranks]]
        if not (open_ := np.flatnonzero(~now.free)).size:
            break
        parts = (part[open_].reshape(-1, *part.shape[2:]) for part in (tokens, confidence, embeddings, residuals))
        _keep_better(now, open_, objective.scored(*parts))
        odds[rows, ranks] *= 0.1  # the next sweep tries others
    candidates.put(which, now)


def shake(objective: Objective, proposer: Proposer, candidates: Candidates, which: Array, rng: Generator) -> None:
    """Walk stuck candidates towards other routes: the prior redraws one stretch after another, for better or worse."""
    now, size = candidates.take(which), int(MOST_REMASKED * TOKENS)
    for _ in range(SHAKES):
        along = np.arange(TOKENS) - rng.integers(-1, TOKENS - size + 2, (*now.tokens.shape[:2], 1))
        masked = (along >= 0) & (along < size)
        odds = proposer.odds(now.tokens, masked)
        drawn = drawn_from(odds**0.6, rng)
        now.tokens[masked], now.confidence[masked] = drawn, odds[np.arange(len(drawn)), drawn]
        now.embeddings[masked] = objective.prior.codes[drawn]
    candidates.put(which, objective.scored(*now[:4]))


def polish(objective: Objective, candidates: Candidates, steps: int) -> None:
    """Momentum steps on the embeddings of the candidates that are not yet free."""
    which = np.flatnonzero(~candidates.free)
    now, velocity = candidates.take(which), np.zeros_like(candidates.embeddings[which])
    for step in range(steps if len(which) else 0):
        smooth = _NEIGHBOURS @ now.gradients
        lengths = POLISH_STEP * now.depths.max(axis=1).clip(0.4, 2.0) * (1 - 0.7 * step / steps)
        lengths /= np.sqrt(np.square(smooth).sum(axis=-1).max(axis=(1, 2))) + 1e-12
        velocity = MOMENTUM * velocity - smooth * lengths[:, None, None, None]
        now = objective.scored(now.tokens, now.confidence, now.embeddings + velocity, now.residuals)
        _keep_better(candidates, which, now)
        which, velocity, now = which[~now.free], velocity[~now.free], now.take(~now.free)
        if not len(which):
            break
