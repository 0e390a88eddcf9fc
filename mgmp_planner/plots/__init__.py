"""Figures of a motion and of the planner's work, drawn with Matplotlib and no screen."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from ..episode import Episode
from ..errors import InputError, unknown
from ..storage import writing
from .charts import draw_clearance, draw_cost, draw_joints
from .pictures import draw_motion, draw_routes

FORMATS = (".png", ".svg", ".pdf", ".jpg")
# Each kind's function, and its size in inches.
KINDS = {
    "joints": (draw_joints, (9.0, 8.0)),
    "clearance": (draw_clearance, (9.0, 3.4)),
    "cost": (draw_cost, (9.0, 3.4)),
    "routes": (draw_routes, (7.0, 7.0)),
    "motion": (draw_motion, (9.0, 6.5)),
}
_STYLE: dict[Any, bool] = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def figure(episode: Episode, kinds: Sequence[str]) -> Figure:
    """The kinds, one above another."""
    for kind in set(kinds) - KINDS.keys():
        raise unknown("plot", kind, KINDS)
    widths, heights = zip(*(KINDS[kind][1] for kind in kinds), strict=True)
    with matplotlib.rc_context(_STYLE):  # names that hold $ stay text
        drawn = Figure((max(widths), sum(heights)), dpi=120, layout="constrained")
        parts = drawn.subfigures(len(kinds), 1, squeeze=False, height_ratios=heights)[:, 0]
        for kind, part in zip(kinds, parts, strict=True):
            KINDS[kind][0](part, episode)
        drawn.suptitle(textwrap.fill(episode.caption, int(13 * max(widths))), fontsize="medium")
    return drawn


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"cannot tell the format of {path}; end it with one of {', '.join(FORMATS)}")


def save_figure(path: Path | str, episode: Episode, kinds: Sequence[str]) -> None:
    check_format(path := Path(path))
    drawn = figure(episode, kinds)
    with writing(path) as scratch:
        drawn.savefig(scratch)
