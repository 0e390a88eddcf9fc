"""Braking along a path, judged by the independent oracle."""

from dataclasses import replace

import numpy as np
import oracle
import pytest

import mgmp_planner as mp
from mgmp_planner.trajectory.stopping import obstruction, stop_along

START = {f"lbr_A{i}": value for i, value in enumerate([-1.0, 0.9, 0.0, -1.0, 0.0, 0.6, 0.0], 1)}
SETTINGS = mp.Settings()


@pytest.fixture(scope="module", params=[1.0, 0.2])
def detour(request, kuka):
    scene = mp.Scene(kuka, START).with_object("post", mp.Box(0.1, 0.1, 0.7), (0.65, 0.0, 0.35))
    scalings = {"velocity_scaling": request.param, "acceleration_scaling": request.param}
    asked = mp.Request("arm", mp.joint_goal(START | {"lbr_A1": 1.0}), planner="rrt_connect", **scalings)
    return scene, asked, mp.plan(scene, asked).trajectory


@pytest.mark.parametrize("share", [0.02, 0.2, 0.4, 0.6])
def test_a_stop_keeps_the_past_the_path_and_the_limits(detour, share):
    scene, request, motion = detour
    stop = stop_along(scene, request, SETTINGS, motion, share * motion.duration)
    rest = mp.joint_goal(dict(zip(stop.joints, stop.positions[-1], strict=True)))
    assert oracle.faults(scene, replace(request, goal=rest), stop) == []
    assert stop.length < 0.95 * motion.length
    past = np.linspace(0, share * motion.duration, 50)
    assert np.allclose(stop.at(past), motion.at(past), atol=1e-6)
    path, braking = motion.at(np.linspace(0, motion.duration, 5000)), stop.at(np.linspace(0, stop.duration, 100))
    assert np.linalg.norm(braking[:, None] - path, axis=2).min(axis=1).max() < 1e-3


def test_only_what_lies_ahead_obstructs(detour):
    scene, request, motion = detour
    flange = mp.Space(scene, "arm").pose("lbr_link_ee", motion.at(0.25 * motion.duration))
    scene = scene.with_object("ball", mp.Sphere(0.02), flange)
    assert "ball is in the way" in str(obstruction(scene, request, SETTINGS, motion, 0.0))
    assert obstruction(scene, request, SETTINGS, motion, 0.7 * motion.duration) is None
