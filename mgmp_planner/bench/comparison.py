"""Collects how contenders did on the same problems, and gives the ratios as a table and a plot."""

import math
from collections import Counter
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..storage import writing
from .table import figure, table


class Sample(NamedTuple):
    solved: bool
    seconds: float  # of a failure, until it gave up
    length: float = math.nan
    duration: float = math.nan


def _ratio(theirs: float, ours: float) -> str:
    return figure([theirs / ours]) if math.isfinite(theirs / ours) else "-"


class Comparison:
    def __init__(self, notes: list[str]) -> None:
        self.notes, self._skipped = notes, Counter[str]()
        self.samples: dict[str, dict[Hashable, Sample]] = {}
        self._against: dict[str, str] = {}

    def add(self, problem: Hashable, contender: str, against: str, sample: Sample) -> None:
        self.samples.setdefault(contender, {})[problem], self._against[contender] = sample, against

    def skip(self, reason: str) -> None:
        self._skipped[reason] += 1

    def _row(self, name: str) -> list[str]:
        """Times count the failures. Lengths and durations are means over the problems that both solved."""
        own, ours = self.samples[name], self.samples[self._against[name]]
        pairs = np.array([(sample, ours[problem]) for problem, sample in own.items()])
        both = pairs[pairs[..., 0].all(axis=1)]
        means = both[..., 2:].mean(axis=0).T if len(both) else np.full((2, 2), np.nan)
        measures = [*np.percentile(1e3 * pairs[..., 1], [50, 95], axis=0), *means]
        cells = [
            "-" if np.isnan(theirs) else figure([theirs]) + ("" if own is ours else f" ({_ratio(theirs, mine)}×)")
            for theirs, mine in measures
        ]
        return [name, f"{pairs[:, 0, 0].sum():.0f}/{len(pairs)}", *cells]

    def table(self) -> str:
        names = sorted(self.samples, key=lambda name: (self._against[name], name != self._against[name]))
        header = "planner (ratio to ours)", "solved", "median ms", "95% ms", "length", "duration s"
        skipped = [f"left out {count} times: {reason}" for reason, count in self._skipped.items()]
        return "\n".join([table(header, list(map(self._row, names))), *self.notes, *skipped])

    def plot(self, path: Path) -> None:
        from matplotlib.figure import Figure

        picture = Figure((7, 3.6), layout="constrained")
        axes = picture.subplots()
        for name, samples in self.samples.items():
            times = np.sort([1e3 * sample.seconds for sample in samples.values() if sample.solved])
            style = "-" if name == self._against[name] else "--"
            axes.step(times, 100 * np.arange(1, len(times) + 1) / len(samples), style, where="post", label=name)
        axes.set(xscale="log", xlabel="milliseconds", ylabel="problems solved, %")
        picture.legend(loc="outside right center", frameon=False, fontsize="small")
        with writing(path) as scratch:
            picture.savefig(scratch, format="png")
