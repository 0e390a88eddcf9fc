"""Fits a prior's parts to routes: its scales and probes, its tokenizer, and its transformer."""

import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.cluster.vq import kmeans2

from ..arrays import Array
from . import tokenizer
from .curves import PHASES, TOKENS, deviations, fade
from .descent import Descent, TorchLayers
from .layers import Layers, Tensor
from .losses import joint_metric, tokenizer_loss, transformer_loss
from .matching import Kinematics
from .model import named, new_tokenizer
from .views import Lens, View

BATCH = 192


def fit_lens(routes: Array, reach: float, rng: Generator) -> Lens:
    """The probes are the centres of the training routes' detours, with the larger detours counted more."""
    routes = routes[rng.integers(len(routes), size=8000)].astype(float)
    detours = (deviations(routes)[:, 8:-8:6] / fade(PHASES[8:-8:6])[:, None]).reshape(-1, routes.shape[-1])
    sizes = np.linalg.norm(detours, axis=1) + 1e-6
    detours = rng.choice(detours, 10_000, p=sizes / sizes.sum()) + rng.normal(0, 1e-3, (10_000, routes.shape[-1]))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # an empty cluster keeps its place, which is as good a probe as any
        centres = kmeans2(detours, detours[: 63 if routes.shape[-1] <= 3 else 39], 12, minit="matrix")[0]
    probes = np.concatenate([np.zeros_like(centres[:1]), centres])
    return Lens(routes.mean(axis=(0, 1)), routes.std(axis=(0, 1)).clip(0.05), np.array([reach]), probes)


def fit_tokenizer(
    routes: Array, kinematics: Kinematics, reach: float, codes: int, steps: int, seed: int, checkpoint: Path
) -> tuple[dict[str, Array], list[float]]:
    """All of a prior but its transformer, and the loss at each step."""
    rng = np.random.default_rng(seed)
    lens, weights = fit_lens(routes, reach, rng), new_tokenizer(routes.shape[-1], rng)
    learned, sample = list(weights), routes[rng.integers(len(routes), size=4 * codes)]
    # A sliding joint's errors are lengths already, so they need no scaling by the reach.
    scale = 1.0 if kinematics.sliding.all() else reach
    weights |= tokenizer.fixed_weights() | {"tokenizer.metric": joint_metric(kinematics, sample[:, 24], scale)}
    embeddings = tokenizer.encode(Layers(weights), deviations(sample)).reshape(-1, routes.shape[-1])
    sizes = np.linalg.norm(embeddings, axis=1) + 1e-3
    weights["tokenizer.codes"] = rng.choice(embeddings, codes, replace=False, p=sizes / sizes.sum())
    descent = Descent(weights | {"usage": np.full(codes, BATCH * TOKENS / codes)}, learned, checkpoint)

    def loss(rng: Generator) -> Tensor:
        batch = routes[rng.integers(len(routes), size=BATCH)]
        return tokenizer_loss(TorchLayers(descent.weights), batch, kinematics, scale, rng)

    weights = descent.run("tokenizer", loss, steps, 1e-3, seed)
    del weights["usage"]
    return weights | named("lens", lens) | named("kinematics", kinematics), descent.losses


def _tokens(weights: Mapping[str, Array], routes: Array) -> Array:
    net, parts = Layers(weights), np.array_split(routes, 1 + len(routes) // 256)
    embeddings = (tokenizer.encode(net, deviations(part).astype(np.float32)) for part in parts)
    return np.concatenate([tokenizer.nearest_codes(net, part.reshape(-1, part.shape[-1])) for part in embeddings])


def fit_transformer(
    fixed: Mapping[str, Array],
    first: Mapping[str, Array],
    views: View,
    routes: Array,
    both_ways: bool,
    steps: int,
    seed: int,
    checkpoint: Path,
) -> tuple[dict[str, Array], list[float]]:
    """From the weights `first`. With `both_ways`, each route also answers the opposite query."""
    directions = (routes, routes[:, ::-1])[: 1 + both_ways]
    tokens = np.array([_tokens(fixed, directed).reshape(-1, TOKENS) for directed in directions])
    descent = Descent({**first, "tokenizer.codes": fixed["tokenizer.codes"]}, list(first), checkpoint)

    def loss(rng: Generator) -> Tensor:
        chosen = rng.integers(len(routes), size=BATCH)
        backwards = np.arange(BATCH) < both_ways * BATCH // 2
        view = View(*(part[chosen] for part in views))
        for part in view:
            part[backwards] = part[backwards, ::-1]
        return transformer_loss(descent.weights, view, tokens[backwards.astype(int), chosen], rng)

    return descent.run("transformer", loss, steps, 4e-3, seed), descent.losses
