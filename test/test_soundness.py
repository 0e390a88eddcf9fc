from dataclasses import replace

import numpy as np
import pytest
from oracle import faults
from planner_cases import JOINTS, LEFT, RIGHT, empty_cell, post_cell, request
from random_problems import random_problem
from soundness import trials

import mgmp_planner as mp
from mgmp_planner.trajectory import certify, finish
from mgmp_planner.trajectory.certify import objection
from mgmp_planner.trajectory.smoothing import spline
from mgmp_planner.trajectory.timing import timed


def test_no_success_is_unsound():
    outcomes = [outcome for seed in range(30) for outcome in trials(seed, 0.5)]
    assert [fault for _, _, found, _ in outcomes for fault in found] == []
    assert sum(success for _, success, _, _ in outcomes) > 60


def straight_answers(seeds):
    """A planner that looks at nothing leaves the certifier alone between a problem and a success."""
    mp.register_planner("blind", lambda problem: [np.array([problem.start, problem.goals[0]])])
    for scene, asked in (random_problem(seed, "blind") for seed in seeds):
        if response := mp.plan(scene, replace(asked, time=30.0)):
            yield faults(scene, asked, response.trajectory)


@pytest.fixture(autouse=True)
def _own_registry(monkeypatch):
    monkeypatch.setattr("mgmp_planner.planners.registry._registered", {})


def test_the_certifier_alone_stops_a_blind_planner():
    answers = list(straight_answers(range(200, 280)))
    assert len(answers) > 10
    assert not any(answers)


def test_a_certifier_that_looks_only_at_samples_is_caught(monkeypatch):
    def at_some_knots(problem, controls, degree=1, extra=0.0):
        return None if problem.space.free(controls[:: 8 * degree]).all() else 0.0

    monkeypatch.setattr(mp.Problem, "blocked_at", at_some_knots)
    assert any("touches" in fault for found in straight_answers(range(200, 280)) for fault in found)


def test_a_certifier_that_skips_the_limits_is_caught(monkeypatch):
    monkeypatch.setattr(certify, "_limit_fault", lambda *_: "")
    monkeypatch.setattr(finish, "timed", lambda *arguments: timed(*arguments).slowed(0.97))
    assert any("limit" in fault for found in straight_answers(range(200, 220)) for fault in found)


def spoilt(trajectory, knot, order, by):
    knots = trajectory.knots.copy()
    knots[knot, order, 1] += by
    return replace(trajectory, knots=knots)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda motion: motion.slowed(0.99), "limit"),
        (lambda motion: spoilt(motion, 0, 0, 1e-6), "start state"),
        (lambda motion: spoilt(motion, -1, 1, 1e-9), "at rest"),
        (lambda motion: spoilt(motion, 5, 0, np.nan), "finite"),
        (lambda motion: spoilt(motion.slowed(10), -1, 0, 1e-3), "misses the goal"),
        (lambda motion: spoilt(motion.slowed(1e4), 20, 0, 2.0), "leaves its limits"),
    ],
)
def test_the_certifier_names_each_kind_of_fault(spoil, words):
    problem = mp.Problem(empty_cell(), request("auto"))
    motion = timed(tuple(JOINTS), [spline(np.array([RIGHT, LEFT]))], problem.limits)
    assert objection(problem, motion) is None
    assert words in str(objection(problem, spoil(motion)))


def test_a_contact_between_two_free_knots_is_found():
    problem = mp.Problem(post_cell(), request("auto"))
    knots = np.zeros((2, 3, 7))
    knots[:, 0] = RIGHT, LEFT
    error = objection(problem, mp.Trajectory(tuple(JOINTS), np.array([0, 20 * 10**9]), knots))
    assert error.contact[1] == "post"
