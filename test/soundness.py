"""The long run: random problems for every planner, each success judged by the independent checker.

python test/soundness.py [SCENES [FIRST_SEED [WORKERS]]]
"""

import gc
import sys
import time
from collections import Counter
from dataclasses import replace

import numpy as np
from oracle import faults
from random_problems import random_problems
from tqdm import tqdm

import mgmp_planner as mp
from mgmp_planner.bench.table import figure, table
from mgmp_planner.parallel import Workers

OTHERS = ["auto", "auto", "rrt_connect", "chomp", "stomp", "trajopt", "cartesian"]
BUDGETS = [0.02, 0.05, 0.1]
EACH, BATCH = 5, 100  # problems in a scene, and scenes in a job


def trials(seed, seconds=None):
    """For each problem in a scene: the planner, its success, its faults, and processor time past its budget."""
    for index, (scene, request) in zip(range(EACH), random_problems(seed), strict=False):
        has_prior = scene.robot.name != "r" and seed % 2
        planner = ["auto", "rrt_connect", "auto", "mgmp" if has_prior else "rrt_connect", OTHERS[seed % 7]][index]
        request = replace(request, planner=planner, time=seconds or BUDGETS[(seed + index) % len(BUDGETS)])
        mp.warm_up(scene.robot, [planner])
        began = time.thread_time()
        response = mp.plan(scene, request, mp.Settings(seed=seed))
        late = time.thread_time() - began - request.time
        found = faults(scene, request, response.trajectory) if response else []
        found += [response.message] if response.code == mp.ErrorCode.CRASH else []
        yield planner, bool(response), [f"scene {seed}, problem {index}: {fault}" for fault in found], late


def _batch(seeds):
    gc.freeze()  # as the node does, so that a collection never scans the libraries
    return [outcome for seed in seeds for outcome in trials(seed)]


def main(count=20_000, first=0, workers=0):
    jobs = [range(begin, min(begin + BATCH, first + count)) for begin in range(first, first + count, BATCH)]
    tried, solved, unsound, lateness = Counter(), Counter(), Counter(), {}
    for batch in tqdm(Workers(workers).map(_batch, jobs), total=len(jobs), unit="batch"):
        for planner, success, found, late in batch:
            tried[planner] += 1
            solved[planner] += success
            unsound[planner] += bool(found)
            lateness.setdefault(planner, []).append(1e3 * late)
            for fault in found:
                tqdm.write(fault)
    rows = [[name, tried[name], solved[name], unsound[name], figure([np.max(lateness[name])])] for name in tried]
    print(table(["planner", "problems", "successes", "unsound", "most ms past the budget"], rows))
    return int(unsound.total() > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
