"""Results as Markdown tables, which read well in a terminal too."""

from collections.abc import Sequence

import numpy as np


def figure(values: Sequence[float], percentile: float | None = None) -> str:
    """The mean, or a percentile, to three significant digits."""
    if not len(values):
        return "-"
    value = np.mean(values) if percentile is None else np.percentile(values, percentile, method="inverted_cdf")
    return f"{value:.0f}" if value >= 1000 else f"{value:#.3g}".rstrip(".")


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)
