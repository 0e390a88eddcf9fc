"""The long run: random problems for every planner, each success judged by the independent checker.

python test/soundness.py [PROBLEMS [FIRST_SEED]]
"""

import sys
import time
from collections import Counter
from dataclasses import replace

import numpy as np
from oracle import faults
from random_problems import BUNDLED, random_problem
from tqdm import tqdm

import mgmp_planner as mp
from mgmp_planner.bench.table import figure, table
from mgmp_planner.parallel import Workers

PLANNERS = ["auto"] * 9 + ["rrt_connect"] * 5 + ["mgmp", "mgmp", "chomp", "stomp", "trajopt", "cartesian"]
BUDGETS = [0.02, 0.05, 0.1]
BATCH = 500


def trial(seed, seconds=None):
    """The planner, whether it succeeded, what is wrong with its motion, and the processor time past its budget."""
    planner = PLANNERS[seed % len(PLANNERS)]
    scene, request = random_problem(seed, planner, BUNDLED if planner == "mgmp" else None)
    request, settings = replace(request, time=seconds or BUDGETS[seed % len(BUDGETS)]), mp.Settings(seed=seed)
    mp.warm_up(scene.robot, [planner])
    began = time.thread_time()
    response = mp.plan(scene, request, settings)
    late = time.thread_time() - began - request.time
    found = faults(scene, request, response.trajectory) if response else []
    found += [response.message] if response.code == mp.ErrorCode.CRASH else []
    return planner, bool(response), [f"seed {seed}, {planner}: {fault}" for fault in found], late


def _batch(seeds):
    return [trial(seed) for seed in seeds]


def main(count=100_000, first=0):
    jobs = [range(begin, min(begin + BATCH, first + count)) for begin in range(first, first + count, BATCH)]
    tried, solved, unsound, lateness = Counter(), Counter(), Counter(), {}
    for batch in tqdm(Workers().map(_batch, jobs), total=len(jobs), unit="batch"):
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
