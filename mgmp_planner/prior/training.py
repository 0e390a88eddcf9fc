"""Trains a prior from start to finish. Each stage keeps its work in a folder, so a run that is killed resumes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from tqdm import tqdm

from .. import __version__
from ..arrays import Array
from ..errors import InputError
from ..parallel import Workers
from ..storage import digest
from .data import Source, make_shard, view_shard
from .matching import limbs_with
from .model import Prior, new_transformer
from .recipe import Recipe
from .records import read_record, write_record
from .views import View, lens_in

Job = TypeVar("Job")
SHARD = 2000  # routes in one job and one file


def _shards(
    folder: Path, kind: str, make: Callable[[Job], dict[str, Array]], jobs: Sequence[Job], workers: Workers
) -> list[dict[str, Array]]:
    paths = [folder / f"{kind}s" / f"{index:05d}.safetensors" for index in range(len(jobs))]
    missing = [index for index, path in enumerate(paths) if not path.exists()]
    results = workers.map(make, [jobs[index] for index in missing])
    with tqdm(desc=f"{kind}s", total=len(jobs), initial=len(jobs) - len(missing), unit="shard", disable=None) as bar:
        for index, arrays in zip(missing, results, strict=True):
            write_record(paths[index], f"{kind} shard", arrays)
            bar.update()
    return [read_record(path, f"{kind} shard")[0] for path in paths]


def _claim(folder: Path, plan: dict[str, Any]) -> None:
    """A folder serves one run: resuming another's work would silently mix the two."""
    path = folder / "run.safetensors"
    if not path.exists():
        write_record(path, "training run", {}, plan)
    earlier = read_record(path, "training run")[1]
    if differences := [name for name in plan if earlier.get(name) != plan[name]]:
        raise InputError(f"{folder} holds a run with other {', '.join(differences)}; delete it or name another folder")


def train_prior(
    sources: Sequence[Source], folder: Path, recipe: Recipe, workers: Workers, base: Prior | None = None
) -> Prior:
    """With a `base`, its tokenizer is kept and its transformer is trained further."""
    from .fitting import fit_tokenizer, fit_transformer
    from .report import held_out_report, plot_losses

    first, count = sources[0], max(math.ceil(recipe.routes / SHARD), len(sources))
    kinematics = base.kinematics if base else first.limbs[0].kinematics
    limbs = [limbs_with(source.space.arm, kinematics) for source in sources]
    if not all(limbs):
        raise InputError(f"the prior to start from is for other kinematics than group {first.group!r} has")
    origin = digest(*(base.arrays[name] for name in sorted(base.arrays))) if base else ""
    _claim(folder, {**asdict(recipe), "robot or data": digest(*(source.key for source in sources)), "base": origin})
    turns = [index % len(sources) for index in range(count)]
    jobs = [(sources[turn], (recipe.seed, index), math.ceil(recipe.routes / count)) for index, turn in enumerate(turns)]
    shards = _shards(folder, "route", make_shard, jobs, workers)
    own = [
        np.stack([limb.own(shard["routes"]) for limb in limbs[turn]], 1)
        for turn, shard in zip(turns, shards, strict=True)
    ]
    routes = np.concatenate([part.reshape(-1, *part.shape[2:]) for part in own], dtype=np.float32)

    losses, dof, rng = {}, routes.shape[-1], np.random.default_rng(recipe.seed)
    if base:
        fixed = base.arrays
        start = {name: base.net[name] for name in new_transformer(dof, 1, 1, 8, rng)}
    else:
        schedule = recipe.codes, max(recipe.steps // 20, 20), recipe.seed, folder / "tokenizer.safetensors"
        fixed, losses["tokenizer"] = fit_tokenizer(routes, kinematics, first.workspace.reach, *schedule)
        start = new_transformer(dof, len(fixed["lens.probes"]), recipe.codes, recipe.width, rng)
    looks = [(*job[:2], shard, kinematics, lens_in(fixed)) for job, shard in zip(jobs, shards, strict=True)]
    shards = _shards(folder, "view", view_shard, looks, workers)
    views = View(*(np.concatenate([shard.pop(name) for shard in shards]) for name in View._fields))
    progress = recipe.steps, recipe.seed, folder / "transformer.safetensors"
    weights, losses["transformer"] = fit_transformer(fixed, start, views, routes, not first.imitated, *progress)

    plot_losses(losses, folder / "losses.png")
    notes = {"release": __version__, "recipe": asdict(recipe), "imitates": first.imitated}
    notes["sources"] = [source.title for source in sources]
    notes["base"] = base.notes if base else None
    prior = Prior(fixed | weights, notes)
    prior.notes["report"] = held_out_report(prior, sources, recipe.seed, workers)
    return prior
