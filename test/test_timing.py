import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import controller_curve

from mgmp_planner.bench.toppra_peer import least_duration
from mgmp_planner.trajectory.smoothing import spline
from mgmp_planner.trajectory.timing import timed


def random_motion(seed, jerk):
    rng = np.random.default_rng(seed)
    dof, size = rng.integers(1, 15), 10 ** rng.uniform(-4, 0.5)
    limits = np.array([rng.uniform(0.3, 3, dof), rng.uniform(0.5, 15, dof), rng.uniform(5, 100, dof) * jerk])
    waypoints = rng.normal(0, size, (rng.integers(2, 9), dof))
    return timed(tuple(map(str, range(dof))), [spline(waypoints)], limits), waypoints, limits


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([1.0, np.inf]))
def test_the_controller_s_curve_keeps_every_limit_and_ends_exactly_at_rest(seed, jerk):
    motion, waypoints, limits = random_motion(seed, jerk)
    curve, times = controller_curve(motion.times, motion.knots), np.linspace(0, motion.duration, 4000)
    for order in (1, 2, 3):
        assert (np.abs(curve(times, order)).max(axis=0) <= limits[order - 1] * (1 + 1e-4)).all()
    assert (motion.positions[[0, -1]] == waypoints[[0, -1]]).all()
    assert not motion.knots[[0, -1], 1:].any()
    assert np.abs(motion.at(times) - curve(times)).max() < 1e-9


def test_a_straight_move_takes_about_the_textbook_time():
    motion = timed(("x",), [spline(np.array([[0.0], [3.0]]))], np.array([[1.0], [2.0], [np.inf]]))
    assert 3.5 <= motion.duration <= 3.5 * 1.04


@pytest.mark.parametrize("seed", range(6))
def test_the_duration_is_within_a_tenth_of_toppra_s(seed):
    rng = np.random.default_rng(seed)
    limits = np.array([rng.uniform(1, 2.5, 7), rng.uniform(2, 10, 7), np.full(7, np.inf)])
    waypoints = np.linspace(*rng.uniform(-2, 2, (2, 7)), 6) + rng.normal(0, 0.25, (6, 7))
    motion = timed(tuple("abcdefg"), [spline(waypoints)], limits)
    assert 0.97 < motion.duration / least_duration(motion, limits)[1] < 1.1
