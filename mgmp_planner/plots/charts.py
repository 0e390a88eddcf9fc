"""Curves against time, or against a planner's iterations."""

import itertools

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import SubFigure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter

from ..episode import Episode
from ..errors import InputError

SAMPLES, CLEARANCE_RANGE = 600, 0.3
_LIMIT = {"color": "0.25", "linestyle": "--", "linewidth": 0.9}


def draw_joints(part: SubFigure, episode: Episode) -> None:
    """On the left, values and each joint's limits. On the right, the share of the limit that is used."""
    times, _ = episode.sampled(SAMPLES)
    assert episode.trajectory is not None
    arm = episode.space.arm
    units = " or ".join(sorted({"m" if joint.kind == "prismatic" else "rad" for joint in arm.joints}, reverse=True))
    palette = colormaps["tab10" if len(arm.joints) <= 10 else "tab20"]
    bounds = [(arm.lower, arm.upper), *((-limit, limit) for limit in arm.limits[:2])]
    titles = f"position ({units})", f"velocity ({units}/s)", f"acceleration ({units}/s²)"
    axes = part.subplots(3, 2, sharex=True)
    for derivative, ((plain, relative), (lower, upper)) in enumerate(zip(axes, bounds, strict=True)):
        values = episode.trajectory.at(times, derivative)
        for j, (low, high) in enumerate(zip(lower, upper, strict=True)):
            colour = palette(j % palette.N)
            plain.plot(times, values[:, j], color=colour, linewidth=1.3)
            if 0 < high - low < np.inf:
                relative.plot(times, (2 * values[:, j] - low - high) / (high - low), color=colour, linewidth=1.3)
        relative.axhline(1, **_LIMIT)
        relative.axhline(-1, **_LIMIT)
        relative.yaxis.set_major_formatter(PercentFormatter(1))
        plain.set_ylabel(titles[derivative])
    axes[0, 1].set_title("against each joint's limits", fontsize="medium")
    for bottom in axes[-1]:
        bottom.set_xlabel("time (s)")
    lines = axes[0, 0].get_lines()
    part.legend(lines, episode.space.joints, loc="outside lower center", ncols=min(len(lines), 4), fontsize="small")


def draw_clearance(part: SubFigure, episode: Episode) -> None:
    """On exact geometry, from the world's objects and between the robot's own parts."""
    times, states = episode.sampled(SAMPLES // 2)
    axes, nearby = part.subplots(), [episode.space.contacts(q, CLEARANCE_RANGE) for q in states]
    for label, from_world in (("from objects", True), ("from itself", False)):
        nearest = [next((c for c in row if (c.second in episode.scene.objects) == from_world), None) for row in nearby]
        if not any(nearest):
            continue
        distances = 1000 * np.array([contact.distance if contact else np.nan for contact in nearest])
        closest = nearest[index := int(np.nanargmin(distances))]
        assert closest is not None
        label += f": least {distances[index]:.1f} mm, {closest.first} to {closest.second}"
        axes.plot(times, distances, "-o", markevery=[index], label=label, color="C0" if from_world else "0.55")
    if axes.get_lines():
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), fontsize="small")
    else:
        axes.set_title(f"nothing comes within {CLEARANCE_RANGE} m", fontsize="medium")
    axes.set(xlabel="time (s)", ylabel="clearance (mm)", xlim=times[[0, -1]], ylim=(0, None))


def draw_cost(part: SubFigure, episode: Episode) -> None:
    """The best path's cost as a line, and each other path's as a dot, coloured by the planner's step."""
    if not episode.progress:
        raise InputError(
            "the planner reported no iterations, so there is no cost to draw: "
            "plan with chomp, stomp, trajopt or mgmp, where an obstacle blocks the straight line"
        )
    axes, steps = part.subplots(), list(dict.fromkeys(entry.step for entry in episode.progress))
    lines = {}
    for step, run in itertools.groupby(enumerate(episode.progress), lambda pair: pair[1].step):
        indices, costs = zip(*((index, entry.costs) for index, entry in run), strict=True)
        colour = f"C{steps.index(step)}"
        axes.plot(np.repeat(indices, list(map(len, costs))), np.concatenate(costs), ".", color=colour, alpha=0.25)
        (lines[step],) = axes.plot(indices, list(map(min, costs)), ".-", color=colour)
    every = np.concatenate([entry.costs for entry in episode.progress])
    if 0 < 30 * every.min() < every.max():
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(lines.values(), [step.replace("_", " ") for step in lines])
    axes.set(xlabel="iteration", ylabel="cost")
