"""What the two networks learn from."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from ..arrays import Array
from . import tokenizer, transformer
from .curves import TOKENS, deviations
from .descent import TorchLayers, device, quick_type
from .layers import Tensor
from .matching import Kinematics
from .views import View

POSITION_WEIGHT, VELOCITY_WEIGHT, COMMITMENT = 0.15, 1.0, 0.25  # the forward-kinematics loss has weight 1
CORRUPTED = 0.12  # the largest share of tokens that are replaced by random codes


def _tensor(array: Array, dtype: torch.dtype = torch.float32) -> Tensor:
    return torch.as_tensor(np.ascontiguousarray(array)).to(device(), dtype)


def key_positions(kinematics: Kinematics, states: Tensor) -> Tensor:
    """Forward kinematics as a product of exponentials, shaped (..., key point, 3)."""
    screws, placed = _tensor(kinematics.screws), []
    for joint, point in zip(kinematics.key_joints, _tensor(kinematics.key_points), strict=True):
        point = point.expand(*states.shape[:-1], 3)
        while joint >= 0:
            axis, value = screws[joint, :3], states[..., joint, None]
            if kinematics.sliding[joint]:
                point = point + value * axis
            else:
                turn = torch.linalg.cross(axis.expand(3, 3), torch.eye(3, device=device()))
                velocity = point @ turn + screws[joint, 3:]
                point = point + value.sin() * velocity + (1 - value.cos()) * (velocity @ turn)
            joint = kinematics.parents[joint]
        placed.append(point)
    return torch.stack(placed, -2)


def joint_metric(kinematics: Kinematics, states: Array, reach: float) -> Array:
    """For each joint, how much an error in it weighs in the tokenizer's loss. The largest is one."""
    nudged = _tensor(states[:, None] + 0.01 * np.eye(states.shape[-1]))
    moves = (key_positions(kinematics, nudged) - key_positions(kinematics, _tensor(states[:, None]))) / (0.01 * reach)
    metric = (POSITION_WEIGHT + moves.square().sum((-2, -1)).mean(0)).sqrt()
    return (metric / metric.max()).cpu().numpy()


def tokenizer_loss(net: TorchLayers, routes: Array, kinematics: Kinematics, reach: float, rng: Generator) -> Tensor:
    """Also moves the codes: towards the embeddings that chose them, or onto a badly served one if none did."""
    wanted, codes, usage = _tensor(deviations(routes)), net["tokenizer.codes"], net["usage"]
    embeddings = tokenizer.encode(net, wanted)
    with torch.no_grad():
        flat = embeddings.flatten(0, 1)
        chosen = tokenizer.nearest_codes(net, flat)
        quantised, members = codes[chosen], functional.one_hot(chosen, len(codes)).float()
        usage.lerp_(members.sum(0), 0.03)
        codes += 0.03 * (members.T @ (flat - quantised)) / usage[:, None].clip(1e-3)
        errors = (flat - quantised).square().sum(1).cpu().numpy().astype(float) + 1e-12
        dead = (usage < 0.02 * usage.mean()).nonzero()[:, 0]
        codes[dead] = flat[_tensor(rng.choice(len(flat), len(dead), p=errors / errors.sum()), torch.int64)]
        usage[dead] = 0.1 * usage.mean()
        codes[0] = 0.0  # the straight line
    error = quantised.view_as(embeddings) - embeddings
    miss = tokenizer.decode(net, embeddings + error.detach()) - wanted
    states = _tensor(routes[:, 2::4])
    strayed = (key_positions(kinematics, states + miss[:, 2::4]) - key_positions(kinematics, states)) / reach
    parts = [
        (POSITION_WEIGHT, miss),
        (VELOCITY_WEIGHT, miss.diff(dim=1)),
        (1.0, strayed.flatten(2)),
        (COMMITMENT, error),
    ]
    return sum(weight * part.square().sum(-1).mean() for weight, part in parts)


def _masks(rng: Generator, count: int) -> Array:
    """What planning will ask for: everything, scattered positions, or one stretch."""
    sizes = np.minimum(1 + (1.25 * TOKENS * rng.random((count, 1)) ** 0.8).astype(int), TOKENS)
    scattered = rng.random((count, TOKENS)).argsort(axis=1) < sizes
    along = np.arange(TOKENS) - rng.integers(0, TOKENS - sizes + 1)
    return np.where(rng.random((count, 1)) < 0.65, scattered, (along >= 0) & (along < sizes))


def transformer_loss(weights: Mapping[str, Tensor], view: View, tokens: Array, rng: Generator) -> Tensor:
    """Cross-entropy of the true codes, from tokens that are masked or corrupted."""
    net = TorchLayers({name: value.to(quick_type()) for name, value in weights.items()})
    masked = _masks(rng, len(tokens))
    corrupted = rng.random(tokens.shape) < rng.uniform(-CORRUPTED, CORRUPTED, (len(tokens), 1))
    given = np.where(corrupted, rng.integers(0, len(net["tokenizer.codes"]), tokens.shape), tokens)
    given = _tensor(np.where(masked, transformer.MASK, given), torch.int64)
    context = transformer.read_view(net, View(*(_tensor(part, quick_type()) for part in view)))
    tables = transformer.code_tables(net)
    logits = transformer.logits(tables, transformer.read_tokens(net, tables, context, given).flatten(0, 1))
    losses = functional.cross_entropy(logits.float(), _tensor(tokens, torch.int64).flatten(), reduction="none")
    shares = _tensor(np.where(masked | corrupted, 1.0, 0.05)).flatten()
    return losses @ shares / shares.sum()
