"""The checker that judges every planner must itself be able to say no."""

from dataclasses import replace

import numpy as np
import oracle
import pytest
from scipy.interpolate import BPoly

import mgmp_planner as mp


@pytest.fixture(scope="module")
def swing(kuka):
    request = mp.Request("arm", mp.joint_goal({"lbr_A1": 1.5}), start={"lbr_A2": 1.0})
    return request, mp.plan(mp.Scene(kuka), request).trajectory


def test_its_curve_is_scipys_hermite_quintic():
    rng = np.random.default_rng(0)
    times, knots, at = rng.random(6).cumsum(), rng.normal(size=(6, 3, 2)), rng.uniform(1, 2, 50)
    assert oracle.controller_curve(times, knots)(at) == pytest.approx(BPoly.from_derivatives(times, knots)(at))


@pytest.mark.parametrize(
    "shape",
    [
        mp.Box(0.2, 1e-4, 0.2),
        mp.Cylinder(0.3, 1e-4),
        mp.Plane(0, 1, 0, 0),
        mp.Mesh(np.eye(3) * 0.1, [[0, 1, 2]]),
        mp.Cells([[0, 0, 0, 0.001]]),
    ],
    ids=repr,
)
def test_it_finds_a_thin_obstacle_across_the_motion(kuka, swing, shape):
    request, trajectory = swing
    scene = mp.Scene(kuka)
    assert oracle.faults(scene, request, trajectory) == []
    wrist = scene.with_positions({"lbr_A1": 0.7, "lbr_A2": 1.0}).frame_pose("lbr_link_6")[:3, 3]
    assert "touches thing" in oracle.faults(scene.with_object("thing", shape, wrist), request, trajectory)[0]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"velocity_scaling": 0.2}, "velocity limit"),
        ({"acceleration_scaling": 0.5}, "acceleration limit"),
        ({"goal": mp.joint_goal({"lbr_A1": 1.499})}, "meets no goal"),
        ({"start": {"lbr_A2": 1.001}}, "begin at the start"),
        ({"path_constraints": mp.joint_goal({"lbr_A1": 0.0}, 1.4)}, "breaks"),
    ],
)
def test_it_finds_a_broken_promise(kuka, swing, change, fault):
    assert fault in oracle.faults(mp.Scene(kuka), replace(swing[0], **change), swing[1])[0]
