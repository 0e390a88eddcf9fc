"""Runs methods on a task, a scene to a job, and tabulates them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from ...errors import unknown
from ...parallel import Workers
from ...settings import Settings
from ...threads import one_blas_thread
from ..table import figure, table
from .cases import TASKS, Case
from .methods import ABLATIONS, BASELINES, METHODS, Outcome, Trial

GROUPS = {"baselines": list(BASELINES), "ablations": list(ABLATIONS)}
_NEEDS = {"bit_star": ["ompl"], "bit_star_pybullet": ["ompl", "pybullet"]}


class Run(NamedTuple):
    task: str
    methods: Sequence[str]
    settings: Settings
    seconds: float = 5.0
    scenes: int = 0  # 0 for all of the task's


def _scene_outcomes(job: tuple[Run, int]) -> list[list[Outcome]]:
    run, index = job
    task = TASKS[run.task]
    cases = [Case(scene, replace(request, time=run.seconds)) for scene, request in task.cases(run.settings.seed, index)]
    with one_blas_thread:
        return [[METHODS[name](Trial(case, run.settings, task.step)) for name in run.methods] for case in cases]


def chosen_methods(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The methods that these names and groups stand for: those that can run here, and notes on the others."""
    names = list(dict.fromkeys(name for word in words for name in GROUPS.get(word, [word])))
    for name in set(names) - METHODS.keys():
        raise unknown("method", name, [*METHODS, *GROUPS])
    absent = {name: module for name in names for module in _NEEDS.get(name, ()) if not find_spec(module)}
    return [name for name in names if name not in absent], [f"{n} is absent: it needs {m}" for n, m in absent.items()]


def run_task(run: Run, workers: Workers) -> dict[str, list[Outcome]]:
    jobs = [(run, index) for index in range(run.scenes or TASKS[run.task].scenes)]
    scenes = tqdm(workers.map(_scene_outcomes, jobs), run.task, len(jobs), False, unit="scene", disable=None)
    rows = [row for scene in scenes for row in scene]
    return {name: [row[column] for row in rows] for column, name in enumerate(run.methods)}


def task_table(outcomes: dict[str, list[Outcome]]) -> str:
    """Times count failures; lengths and changes are of the successes."""
    rows = []
    for name, own in outcomes.items():
        solved, seconds, *others = np.array(own).T
        means = [figure([value for value in column if not math.isnan(value)]) for column in others]
        rows.append([name, len(own), f"{solved.mean():.3f}", figure(1e3 * seconds, 50), figure(1e3 * seconds), *means])
    header = (
        "method",
        "problems",
        "success",
        "median ms",
        "mean ms",
        "length",
        "valid",
        "deviation",
        "changed span",
        "duration s",
    )
    return table(header, rows)
