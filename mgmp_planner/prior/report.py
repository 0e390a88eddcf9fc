"""How a new prior does on problems that it has not seen, and how its training went."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from tqdm import tqdm

from ..arrays import Array
from ..parallel import Workers
from ..planners.mgmp import batches
from ..problem.problem import Problem
from ..storage import writing
from .data import Source, query_request
from .library import Fit
from .matching import limbs_with
from .model import Prior

PROBLEMS, JOBS = 200, 8
_HELD_OUT = 1 << 41  # training's seeds go on with a shard's number, which is never this


def _valid_shares(job: tuple[Mapping[str, Array], Source, int, int]) -> list[list[float]]:
    """For each problem: the share of free candidates in one batch, with the prior and with an untrained one."""
    arrays, source, seed, number = job
    trained, shares = Prior(arrays, {}), []
    priors, count = (trained, trained.untrained()), PROBLEMS // JOBS
    routes, scenes = source.routes((seed, _HELD_OUT + number), 4 * count)
    for route, index in list(zip(routes, scenes, strict=True))[:: len(routes) // count][:count]:
        scene = source.draw(seed, _HELD_OUT + number, index).scene
        request = replace(query_request(scene, source.group, route[0], route[-1]), time=math.inf)
        problem = Problem(scene, request)
        limbs, wanted = limbs_with(problem.space.arm, trained.kinematics), problem.settings.candidates
        found = [next(batches(problem, Fit(Path(), prior, limbs), enough=wanted)) for prior in priors]
        shares.append([0.0 if batch is None else float(batch.free.mean()) for batch in found])
    return shares


def held_out_report(prior: Prior, sources: Sequence[Source], seed: int, workers: Workers) -> dict[str, float]:
    jobs = [(prior.arrays, sources[number % len(sources)], seed, number) for number in range(JOBS)]
    results = tqdm(workers.map(_valid_shares, jobs), "held-out problems", JOBS, unit="job", disable=None)
    trained, untrained = np.concatenate(list(results)).T
    return {
        "problems": len(trained),
        "solved by one batch": float((trained > 0).mean()),
        "valid candidates": float(trained.mean()),
        "solved untrained": float((untrained > 0).mean()),
        "valid untrained": float(untrained.mean()),
    }


def plot_losses(losses: Mapping[str, Sequence[float]], path: Path) -> None:
    figure = Figure((5 * len(losses), 3.5), layout="constrained")
    for axes, (name, values) in zip(figure.subplots(1, len(losses), squeeze=False)[0], losses.items(), strict=True):
        window = 1 + len(values) // 100
        axes.plot(values, alpha=0.25)
        axes.plot(np.arange(window - 1, len(values)), np.convolve(values, np.ones(window) / window, "valid"), "C0")
        axes.set(title=name, xlabel="step", ylabel="loss", yscale="log")
    with writing(path) as scratch:
        figure.savefig(scratch, format="png")
