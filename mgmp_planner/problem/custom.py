"""Users' own costs and constraints, bound to a space: checked calls, gradients, and the way in from the kernels."""

import ctypes
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import ErrorCode, InputError, MgmpError, PlanningError
from ..geometry.poses import IDENTITY
from ..kernels.callback import CUSTOM, MOST_STATES, Callback
from .request import Cost, CustomConstraint
from .space import Space

DIFFERENCE = 1e-5  # radians, for a gradient by central differences
SEARCH_SPACING, PROOF_SPACING = 0.02, 0.002  # joint travel, summed over the joints, between checked states
LEAST_TRAVEL, ROUNDING = 1e-8, 1e-9
BATCH = 512  # states in one call of a user's function
_thread = threading.local()


@contextmanager
def callback_errors() -> Iterator[None]:
    """An exception cannot pass through a kernel, so it cancels the request; this raises it instead."""
    _thread.error = None
    try:
        yield
    finally:
        if (error := vars(_thread).pop("error", None)) is not None:
            raise error


class BoundFunction:
    def __init__(self, space: Space, source: Cost | CustomConstraint) -> None:
        self.space, self.function = space, source.function
        self.is_cost = isinstance(source, Cost)
        self.title = f"the {'cost' if self.is_cost else 'constraint'} {source.name}"

    def _call(self, states: Array) -> tuple[Array, Array | None]:
        try:
            result = self.function(self.space, states.copy())
        except MgmpError:
            raise
        except Exception as error:
            raise PlanningError(f"{self.title} raised {error!r}", ErrorCode.CRASH) from error
        values, gradients = result if isinstance(result, tuple) and len(result) == 2 else (result, None)
        if gradients is not None:
            gradients = self._checked(gradients, states.shape, "gradient")
        values = self._checked(values, states.shape[:1], "value")
        if self.is_cost and values.min() < -ROUNDING:  # a longer path would be cheaper
            raise InputError(f"{self.title} gave {values.min():.3g}, but a cost must not be negative")
        return values, gradients

    def _checked(self, result: Any, shape: tuple[int, ...], what: str) -> Array:
        array = np.asarray(result)
        if array.shape != shape or array.dtype.kind not in "biuf":
            got = f"{array.dtype} shaped {array.shape}"
            raise InputError(f"{self.title} must give one {what} for each state: numbers shaped {shape}, not {got}")
        if not np.isfinite(array).all():
            raise InputError(f"{self.title} gave a {what} that is not finite")
        return array.astype(float)

    def values(self, states: Array) -> Array:
        """For states shaped (state, joint)."""
        if len(states) <= BATCH:
            return self._call(states)[0]
        parts = []
        for first in range(0, len(states), BATCH):
            self.space.budget.check(f"evaluating {self.title}")
            parts.append(self._call(states[first : first + BATCH])[0])
        return np.concatenate(parts)

    def linearised(self, states: Array) -> tuple[Array, Array]:
        """Values and gradients: the function's own, or else by central differences."""
        values, gradients = self._call(states)
        if gradients is None:
            nudges = DIFFERENCE * np.eye(self.space.dof)
            around = states[:, None, None] + np.array([nudges, -nudges])
            ahead, behind = self.values(around.reshape(-1, self.space.dof)).reshape(len(states), 2, -1).swapaxes(0, 1)
            gradients = (ahead - behind) / (2 * DIFFERENCE)
        return values, gradients


class BoundConstraint(BoundFunction):
    def __init__(self, space: Space, source: CustomConstraint) -> None:
        super().__init__(space, source)
        self.slope, self._states = source.slope, np.zeros((MOST_STATES, space.dof))
        # A generator resumes inside its `try`, so that even a Ctrl-C that arrives during a kernel is caught.
        server = self._serve()
        next(server)
        self._entry = ctypes.CFUNCTYPE(None)(server.__next__)
        self._table = Callback.one(function=ctypes.cast(self._entry, ctypes.c_void_p).value, states=self._states)

    @property
    def row(self) -> tuple[Any, ...]:
        """For a table of kernel constraints."""
        return CUSTOM, 0, IDENTITY, 0, IDENTITY, IDENTITY, 0, self._table.address, 0

    def _answer(self) -> None:
        row = self._table.rows[0]
        states = self._states[: row["count"]]
        if row["wants_gradient"]:
            values, gradients = self.linearised(states)
            row["gradient"][: self.space.dof] = gradients[0]
        else:
            values = self.values(states)
        row["slack"] = least = values.min()
        row["peak"] = max(row["peak"], least)

    def _serve(self) -> Iterator[None]:
        try:
            while True:
                yield
                if self.space.budget.remaining > 0:
                    self._answer()
        except GeneratorExit:
            return
        except BaseException as error:
            _thread.error = error
            self.space.budget.cancel()
        while True:
            yield

    def broken_at(self, controls: Array, degree: int, spacing: float) -> float | None:
        """The segment plus parameter of a point of a Bézier chain where it fails, or cannot be proved by its slope."""
        segments = controls[degree * np.arange((len(controls) - 1) // degree)[:, None] + np.arange(degree + 1)]
        speeds = degree * np.abs(np.diff(segments, axis=1)).max(axis=1).sum(axis=1)
        counts = 1 + (speeds / (spacing if self.slope is None else SEARCH_SPACING)).astype(int)
        segment = np.repeat(np.arange(len(segments)), counts)
        half = 0.5 / counts[segment]
        middle = (2 * (np.arange(len(segment)) - (counts.cumsum() - counts)[segment]) + 1) * half
        orders, pending = np.arange(degree + 1), [(segment, middle, half)]
        binomials = np.array([math.comb(degree, order) for order in range(degree + 1)])
        while pending:
            self.space.budget.check(f"checking {self.title}")
            segment, middle, half = pending.pop()
            if len(segment) > BATCH:
                pending.append((segment[BATCH:], middle[BATCH:], half[BATCH:]))
                segment, middle, half = segment[:BATCH], middle[:BATCH], half[:BATCH]
            weights = binomials * middle[:, None] ** orders * (1 - middle[:, None]) ** orders[::-1]
            slack, travel = self.values(np.einsum("sk,skj->sj", weights, segments[segment])), speeds[segment] * half
            doubted = slack < (self.slope or 0.0) * travel
            if (failed := (slack < 0) | (doubted & (travel < LEAST_TRAVEL))).any():
                return float((segment + middle)[failed.argmax()])
            if doubted.any():
                quarters = middle[doubted, None] + half[doubted, None] * [-0.75, -0.25, 0.25, 0.75]
                pending.append((segment[doubted].repeat(4), quarters.ravel(), half[doubted].repeat(4) / 4))
        return None
