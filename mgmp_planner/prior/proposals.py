"""Asks the transformer, for one query, which codes belong at masked positions."""

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from . import transformer
from .curves import TOKENS
from .model import Prior
from .transformer import MASK, Context
from .views import CAPACITY, View

# For each pass of the transformer: the positions known after it, and its temperature.
Passes = tuple[tuple[int, float], ...]
GRADUAL: Passes = ((1, 1.0), (3, 0.8), (7, 0.5), (TOKENS, 0.3))  # the first few choose the route, the rest refine it
AT_ONCE: Passes = ((TOKENS, 0.3),)  # near the likeliest route, for the price of one candidate's pass


def _softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def drawn_from(odds: Array, rng: Generator) -> Array:
    """A code for each row, in proportion to its odds."""
    totals = odds.cumsum(axis=1)
    return (totals[:, :-1] < totals[:, -1:] * rng.random((len(odds), 1), np.float32)).sum(axis=1)


class Proposer:
    """Tokens are shaped (candidate, limb, position). The context has the axes (subset of obstacles, limb)."""

    def __init__(self, prior: Prior, context: Context) -> None:
        self.prior, self.context = prior, context

    @classmethod
    def seeing(cls, prior: Prior, view: View) -> "Proposer":
        subsets = np.array(np.split(view.obstacles, view.obstacles.shape[2] // CAPACITY, axis=2))
        ends, postures, hits = (np.broadcast_to(part, (len(subsets), *part.shape)) for part in view[:3])
        return cls(prior, transformer.read_view(prior.net, View(ends, postures, hits, subsets)))

    def of_limb(self, index: int) -> "Proposer":
        return Proposer(self.prior, Context(*(part[:, index : index + 1] for part in self.context)))

    def _features(self, tokens: Array) -> Array:
        """Logits are linear in these, so the mean over obstacle subsets is their summed logits, rescaled."""
        return transformer.read_tokens(self.prior.net, self.prior.tables, self.context, tokens[:, None]).mean(axis=1)

    def odds(self, tokens: Array, masked: Array) -> Array:
        """The probability of each code, with a row for each masked position."""
        return _softmax(transformer.logits(self.prior.tables, self._features(np.where(masked, MASK, tokens))[masked]))

    def draw(self, count: int, rng: Generator, passes: Passes = GRADUAL, heat: float = 1.0) -> tuple[Array, Array]:
        """Whole candidates, and the probability that each token had when it was drawn."""
        shape = count, self.context.features.shape[1], TOKENS
        tokens, confidence, turns = np.full(shape, MASK), np.empty(shape), _turns(rng, shape)
        known = 0
        for filled, temperature in passes:
            now = (turns >= known) & (turns < filled)
            features = self._features(tokens if known else tokens[:1])
            logits = transformer.logits(self.prior.tables, np.broadcast_to(features, (count, *features.shape[1:]))[now])
            odds = _softmax(logits * np.float32(1 / (heat * temperature)))
            drawn = drawn_from(odds, rng)
            tokens[now], confidence[now] = drawn, odds[np.arange(len(odds)), drawn]
            known = filled
        return tokens, confidence


def _turns(rng: Generator, shape: tuple[int, int, int]) -> Array:
    """The order in which positions are filled. Steps of five spread it over the route, from anywhere but the ends."""
    return (5 * (np.arange(TOKENS) - rng.integers(2, TOKENS - 2, (*shape[:2], 1)))) % TOKENS
