"""A trained prior: its file, and its networks made ready for planning."""

import math
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import InputError
from . import tokenizer, transformer
from .curves import TOKENS
from .layers import Layers
from .matching import KEY_POINTS, Kinematics
from .records import read_record, write_record
from .views import lens_in


def _linear_weights(shapes: Mapping[str, tuple[int, int]], rng: np.random.Generator) -> dict[str, Array]:
    """Layers that add to a sum start small, so that a new network is close to the identity."""
    weights = {}
    for name, shape in shapes.items():
        quiet = name.endswith(("merge", "feed.out", "modulation", "encoder.out", "decoder"))
        gain = 0.02 if quiet else 0.2 if name == "codes.out" else 1.0
        weights[f"{name}.matrix"] = rng.standard_normal(shape, np.float32) * (gain / shape[0] ** 0.5)
        weights[f"{name}.bias"] = rng.standard_normal(shape[1], np.float32) * (name == "codes.in")
    return weights


def new_tokenizer(dof: int, rng: np.random.Generator) -> dict[str, Array]:
    weights = _linear_weights(tokenizer.shapes(dof), rng)
    del weights["decoder.bias"]  # zero embeddings must give the straight line
    return weights


def new_transformer(dof: int, probes: int, codes: int, width: int, rng: np.random.Generator) -> dict[str, Array]:
    angles = np.arange(TOKENS)[:, None] * rng.uniform(0.1, 1.5, width) + rng.uniform(0, math.tau, width)
    return _linear_weights(transformer.shapes(dof, probes, width), rng) | {
        "positions": 0.7 * np.sin(angles, dtype=np.float32),
        "mask": 0.5 * rng.standard_normal(width, np.float32),
        "code_biases": np.zeros(codes, np.float32),
    }


def named(prefix: str, record: Any) -> dict[str, Array]:
    """A named tuple of arrays as entries of a file."""
    return {f"{prefix}.{name}": np.asarray(value) for name, value in record._asdict().items()}


def kinematics_in(arrays: Mapping[str, Array]) -> Kinematics:
    return Kinematics(*(arrays[f"kinematics.{name}"] for name in Kinematics._fields))


def _check(arrays: Mapping[str, Array]) -> None:
    """Raises KeyError or ValueError unless the arrays make up whole networks, of the sizes that they imply."""
    (probes, dof), (codes, _), (width,) = (arrays[name].shape for name in ("lens.probes", "tokenizer.codes", "mask"))
    layers = tokenizer.shapes(dof) | transformer.shapes(dof, probes, width)
    shapes: dict[str, tuple[int, ...]] = {f"{name}.matrix": shape for name, shape in layers.items()}
    shapes |= {f"{name}.bias": shape[1:] for name, shape in layers.items() if name != "decoder"}
    shapes |= {name: value.shape for name, value in tokenizer.fixed_weights().items()}
    shapes |= dict.fromkeys(("lens.centre", "lens.spread", "tokenizer.metric"), (dof,))
    shapes |= named("kinematics", Kinematics(*map(np.array, ([dof], [dof], [dof, 6], [KEY_POINTS], [KEY_POINTS, 3]))))  # type: ignore[arg-type]
    shapes |= {
        "lens.reach": (1,),
        "tokenizer.codes": (codes, dof),
        "positions": (TOKENS, width),
        "code_biases": (codes,),
    }
    for name, shape in shapes.items():
        if arrays[name].shape != tuple(shape) or not arrays[name].size or not np.isfinite(arrays[name]).all():
            raise ValueError(name)
    if (
        arrays["kinematics.key_joints"].dtype.kind != "i"
        or not np.isin(arrays["kinematics.key_joints"], range(dof)).all()
    ):
        raise ValueError("kinematics.key_joints")
    for name in ("lens.spread", "lens.reach", "tokenizer.metric"):
        if arrays[name].min() <= 0:
            raise ValueError(name)
    if width % transformer.HEADS or not probes or not np.isfinite(arrays["lens.probes"]).all():
        raise ValueError("its sizes")


class Prior:
    """`notes` holds the training recipe and the report on held-out problems."""

    def __init__(self, arrays: Mapping[str, Array], notes: Mapping[str, Any]) -> None:
        self.arrays, self.notes = dict(arrays), dict(notes)
        self.kinematics, self.lens = kinematics_in(arrays), lens_in(arrays)
        self.imitates = bool(notes.get("imitates"))  # its routes' shape is wanted, so nothing may pull them taut

    @classmethod
    def load(cls, path: Path | str) -> "Prior":
        arrays, notes = read_record(Path(path), "prior")
        try:
            _check(arrays)
        except (KeyError, ValueError) as error:
            raise InputError(f"the prior {path} is damaged, at {error}; train it again") from error
        return cls(arrays, notes)

    def save(self, path: Path | str) -> None:
        large = {name: value.astype(np.float16) for name, value in self.arrays.items() if name.endswith(".matrix")}
        write_record(Path(path), "prior", self.arrays | large, self.notes)

    def untrained(self, seed: int = 0) -> "Prior":
        """With the same tokenizer, and a transformer as it is before training."""
        sizes = len(self.lens.centre), len(self.lens.probes), len(self.codes), len(self.arrays["mask"])
        return Prior(self.arrays | new_transformer(*sizes, np.random.default_rng(seed)), {})

    @cached_property
    def net(self) -> Layers:
        return Layers({name: value.astype(np.float32) for name, value in self.arrays.items()})

    @cached_property
    def tables(self) -> transformer.CodeTables:
        return transformer.CodeTables(*map(np.ascontiguousarray, transformer.code_tables(self.net)))

    @cached_property
    def codes(self) -> Array:
        return self.arrays["tokenizer.codes"].astype(float)

    @cached_property
    def decoder(self) -> Array:
        """The matrix that takes a route's embeddings, flattened, to its control points, flattened."""
        units = np.eye(TOKENS * self.codes.shape[1])
        return tokenizer.control_points(self.net, units.reshape(len(units), TOKENS, -1)).reshape(units.shape)
