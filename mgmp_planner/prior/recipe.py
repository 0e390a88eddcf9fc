"""The sizes of a training run."""

from dataclasses import dataclass

from ..errors import InputError

DEMONSTRATED = {"routes": 10_000, "steps": 1000}  # a few hundred demonstrations need less
_LIMITS = {"routes": (1, 10**7), "steps": (1, 10**8), "seed": (0, 2**53), "codes": (16, 8192), "width": (8, 1024)}


@dataclass(frozen=True)
class Recipe:
    routes: int = 80_000
    steps: int = 6000  # of the transformer; the tokenizer takes a twentieth as many
    seed: int = 0
    codes: int = 512
    width: int = 96

    def __post_init__(self) -> None:
        for name, (low, high) in _LIMITS.items():
            if not isinstance(value := getattr(self, name), int) or not low <= value <= high:
                raise InputError(f"{name} must be a whole number from {low} to {high}, not {value}")
        if self.width % 4:
            raise InputError(f"width must be a multiple of 4, not {self.width}")
