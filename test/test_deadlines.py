"""Every planner stops when it is told to. How soon it does is measured by soundness.py."""

import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from planner_cases import PLANNERS, empty_cell, every_planner, post_cell, request

import mgmp_planner as mp


def hopeless(planner, seconds):
    """A film divides the cell, and the first joint may not go round it."""
    scene = empty_cell().with_object("film", mp.Box(3, 0.001, 3), (1.7, 0, 0.5))
    scene = scene.with_object("lid", mp.Box(3, 3, 0.001), (0, 0, 0.95))
    held = [mp.JointConstraint(f"lbr_A{n}", at, 0.1, 0.1) for n, at in ((2, 0.52), (3, 0), (4, -1.57))]
    return scene, request(planner, path_constraints=held, time=seconds)


@every_planner
def test_the_time_budget_ends_a_hopeless_search(planner):
    assert mp.plan(*hopeless(planner, 0.02)).code == mp.ErrorCode.TIMED_OUT


@every_planner
def test_another_thread_can_cancel(planner):
    mp.warm_up(mp.bundled_robot("kuka"), [planner])
    budget = mp.Budget()
    threading.Timer(0.05, budget.cancel).start()
    assert mp.plan(*hopeless(planner, 1e6), budget=budget).code == mp.ErrorCode.PREEMPTED


@every_planner
def test_a_request_that_is_already_cancelled_gets_no_motion(planner):
    (budget := mp.Budget()).cancel()
    assert mp.plan(post_cell(), request(planner), budget=budget).code == mp.ErrorCode.PREEMPTED


def test_endless_attempts_end_in_the_best_motion_so_far():
    response = mp.plan(post_cell(), request("auto", attempts=10**9, time=0.5))
    assert response, response.message


INTERRUPTED = """
import sys, mgmp_planner as mp
from test_deadlines import hopeless
for planner in sys.argv[1:]:
    scene, asked = hopeless(planner, 1e6)
    mp.warm_up(scene.robot, [planner])
    try:
        print("planning", flush=True)
        mp.plan(scene, asked)
    except KeyboardInterrupt:
        print("interrupted", flush=True)
"""


def test_ctrl_c_stops_every_planner():
    folder = Path(__file__).parent
    program = f"import sys; sys.path[:0] = {[str(folder), str(folder.parent)]}{INTERRUPTED}"
    with subprocess.Popen([sys.executable, "-c", program, *PLANNERS], stdout=subprocess.PIPE, text=True) as process:
        try:
            for _ in PLANNERS:
                assert process.stdout.readline() == "planning\n"
                with pytest.raises(subprocess.TimeoutExpired):
                    process.wait(0.15)
                process.send_signal(signal.SIGINT)
                assert process.stdout.readline() == "interrupted\n"
        finally:
            process.kill()
