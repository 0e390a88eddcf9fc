"""Gradient descent on named weights, on a GPU if there is one. It can be killed at any moment and resumed."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from ..arrays import Array
from .layers import Layers, Tensor
from .records import read_record, write_record

CHECKPOINT_SECONDS = 20.0


class TorchLayers(Layers):
    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self[f"{name}.matrix"].T, self[f"{name}.bias"])

    def relu(self, x: Tensor) -> Tensor:
        return x.relu()

    def normalised(self, x: Tensor) -> Tensor:
        return x * (x.square().mean(-1, keepdim=True) + 1e-5).rsqrt()

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        return functional.scaled_dot_product_attention(queries, keys, values)

    def joined(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), -1)

    def largest(self, x: Tensor, axis: int) -> Tensor:
        return x.amax(axis)

    def split(self, x: Tensor, count: int) -> Sequence[Tensor]:
        return x.chunk(count, -1)

    def rows(self, table: Tensor, indices: Tensor) -> Tensor:
        return functional.embedding(indices % len(table), table)


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def quick_type() -> torch.dtype:
    """bfloat16 where the hardware multiplies it; emulated, it is slower than float32."""
    if torch.cuda.is_available():
        return torch.bfloat16 if torch.cuda.get_device_capability()[0] >= 8 else torch.float32
    supported = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    return torch.bfloat16 if supported else torch.float32


def _orthogonal(matrices: Tensor) -> Tensor:
    """About the nearest orthogonal matrices, by Newton-Schulz iteration with the coefficients of Jordan's Muon."""
    if matrices.shape[-2] > matrices.shape[-1]:
        return _orthogonal(matrices.mT).mT
    x = (matrices / (matrices.norm(dim=(-2, -1), keepdim=True) + 1e-7)).to(quick_type())
    for _ in range(5):
        gram = x @ x.mT
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.7750 * gram) @ x
    return x.float()


class Descent:
    """Muon for the large matrices and Adam for the rest. Weights outside `learned` change only if the loss does so."""

    def __init__(self, weights: Mapping[str, Array], learned: Sequence[str], checkpoint: Path) -> None:
        self.checkpoint, self.learned = checkpoint, learned
        state = {**weights, "losses": np.empty(0, np.float32)}
        state |= {f"{kind} {name}": np.zeros_like(weights[name]) for name in learned for kind in ("mean", "square")}
        state = read_record(checkpoint, "checkpoint")[0] if checkpoint.exists() else state
        self.losses: list[float] = state.pop("losses").tolist()
        self.state = {name: torch.tensor(value, dtype=torch.float32, device=device()) for name, value in state.items()}
        self.weights = {name: self.state[name].requires_grad_(name in learned) for name in weights}

    def _save(self) -> None:
        arrays = {name: value.detach().cpu().numpy() for name, value in self.state.items()}
        write_record(self.checkpoint, "checkpoint", {**arrays, "losses": np.array(self.losses, np.float32)})

    @torch.no_grad()
    def _step(self, gradients: Sequence[Tensor], rate: float) -> None:
        for name, gradient in zip(self.learned, gradients, strict=True):
            weight, mean, square = self.weights[name], self.state[f"mean {name}"], self.state[f"square {name}"]
            if weight.ndim == 2 and min(weight.shape) >= 32 and "modulation" not in name:
                direction = _orthogonal(gradient.lerp(mean.lerp_(gradient, 0.07), 0.93))
                weight.mul_(1 - 0.05 * rate).sub_(direction, alpha=0.2 * rate * max(weight.shape) ** 0.5)
            else:
                spread = square.lerp_(gradient.square(), 0.02) / (1 - 0.98 ** (len(self.losses) + 1))
                weight.addcdiv_(mean.lerp_(gradient, 0.1), spread.sqrt() + 1e-8, value=-rate)

    def run(
        self, title: str, loss: Callable[[np.random.Generator], Tensor], steps: int, rate: float, seed: int
    ) -> dict[str, Array]:
        """Each step has a generator of its own, so a resumed run ends where an unbroken one would."""
        saved = time.monotonic()
        with tqdm(desc=title, total=steps, initial=len(self.losses), unit="step", disable=None) as bar:
            for step in range(len(self.losses), steps):
                value = loss(np.random.default_rng([seed, step]))
                gradients = torch.autograd.grad(value, [self.weights[name] for name in self.learned])
                self._step(gradients, rate * min((step + 1) / 30, 1.0, (steps - step) / (0.7 * steps)))
                self.losses.append(value.item())
                bar.set_postfix(loss=f"{np.mean(self.losses[-50:]):.3g}", refresh=False)
                bar.update()
                if step + 1 == steps or time.monotonic() > saved + CHECKPOINT_SECONDS:
                    self._save()
                    saved = time.monotonic()
        return {name: value.detach().cpu().numpy() for name, value in self.weights.items()}
