from dataclasses import replace

import numpy as np
from planner_cases import AMPLE, JOINTS, LEFT, RIGHT, post_cell, request, solved

import mgmp_planner as mp
from mgmp_planner.bench.tasks.cases import TASKS


def mean_length(cases, **fields):
    return np.mean([solved(scene, replace(asked, time=AMPLE, **fields)).trajectory.length for scene, asked in cases])


def test_more_effort_gives_shorter_motions():
    cases = TASKS["kuka_more"].cases(0, 0)
    assert mean_length(cases, attempts=5) < mean_length(cases) < mean_length(cases, planner="rrt_connect")


def test_the_time_allowed_does_not_change_the_answer():
    first, second = (solved(post_cell(), request("auto", time=seconds)).trajectory for seconds in (AMPLE, 1e6))
    assert np.array_equal(first.knots, second.knots)


def test_a_valid_seed_never_comes_back_longer():
    seed = solved(post_cell(), request("auto", attempts=20)).trajectory
    response = solved(post_cell(), request("auto", seeds=[mp.Seed(JOINTS, seed.positions)]), seed=5)
    assert response.trajectory.length <= seed.length + 1e-3


def test_a_seed_longer_than_the_sampler_s_trees_is_planned_from():
    over = np.where(np.arange(7) == 1, 0.0, (LEFT + RIGHT) / 2)
    waypoints = np.concatenate([np.linspace(RIGHT, over, 19_000), np.linspace(over, LEFT, 100)])
    waypoints[19_000, 1] = 0.6  # into the post
    assert solved(post_cell(), request("rrt_connect", seeds=[mp.Seed(JOINTS, waypoints)]))
