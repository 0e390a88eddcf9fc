"""Straight moves, judged on the controller's curve."""

import numpy as np
import pytest
from oracle import Posture, controller_curve
from planner_cases import HOME, TOOL, empty_cell, named, puck, refused, replayed, request, solved, tool_pose
from scipy.spatial.transform import Rotation

import mgmp_planner as mp
from mgmp_planner import ErrorCode

BEGIN = tool_pose(HOME)


def stray(poses):
    """Metres from the line between the ends."""
    points = poses[:, :3, 3] - poses[0, :3, 3]
    return np.linalg.norm(np.cross(points, points[-1]), axis=1).max() / np.linalg.norm(points[-1])


@pytest.mark.parametrize("seed", range(8))
def test_the_tool_slides_along_a_line_and_turns_about_one_axis(seed):
    rng, scene = np.random.default_rng(seed), empty_cell(HOME)
    goal = BEGIN @ mp.pose_from_rpy(rng.uniform(-0.12, 0.12, 3), rng.uniform(-0.4, 0.4, 3))
    poses = replayed(scene, solved(scene, request("cartesian", mp.pose_goal(TOOL, goal))).trajectory).pose(TOOL)
    turns = (Rotation.from_matrix(poses[:, :3, :3]) * Rotation.from_matrix(BEGIN[:3, :3]).inv()).as_rotvec()
    assert stray(poses) <= 0.0005
    assert np.linalg.norm(np.cross(turns, turns[-1]), axis=1).max() / np.linalg.norm(turns[-1]) <= 0.008


def test_a_position_goal_keeps_the_orientation():
    scene, goal = empty_cell(HOME), mp.position_goal(TOOL, BEGIN[:3, 3] + [0, 0.2, 0.1])
    poses = replayed(scene, solved(scene, request("cartesian", goal)).trajectory).pose(TOOL)
    assert stray(poses) <= 0.0005 and np.abs(poses[:, :3, :3] - BEGIN[:3, :3]).max() < 0.008


def test_a_joint_goal_is_reached_along_a_line():
    scene = empty_cell(HOME)
    response = solved(scene, request("cartesian", mp.joint_goal(named(HOME + 0.3))))
    assert stray(replayed(scene, response.trajectory).pose(TOOL)) <= 0.0005


def test_an_arm_with_too_few_joints_to_hold_its_orientation():
    response = solved(mp.Scene(puck()), request("cartesian", mp.position_goal("l2", (0.3, 0.4, 0))))
    assert response.trajectory.length == pytest.approx(0.5, abs=1e-3)


def test_both_hands_move_straight_at_once(baxter):
    start = {**baxter.groups["left_arm"].states["left_neutral"], **baxter.groups["right_arm"].states["right_neutral"]}
    scene, tips = mp.Scene(baxter, start), baxter.groups["both_arms"].tips
    goal = sum((mp.pose_goal(tip, mp.pose((-0.1, 0, 0.1)) @ scene.frame_pose(tip)) for tip in tips), ())
    posture = replayed(scene, solved(scene, request("cartesian", goal, "both_arms")).trajectory)
    assert max(stray(posture.pose(tip)) for tip in tips) <= 0.0005


def test_a_blocked_move_says_where_and_by_what():
    scene = empty_cell(HOME).with_object("rim", mp.Box(0.3, 0.002, 0.1), BEGIN[:3, 3] + [0, 0.15, 0])
    asked = request("cartesian", mp.position_goal(TOOL, BEGIN[:3, 3] + [0, 0.35, 0]))
    assert refused(scene, asked, ErrorCode.PLANNING_FAILED, "of 350 mm").contact[1] == "rim"


def test_a_line_through_the_base_is_refused_not_bent():
    asked = request("cartesian", mp.position_goal(TOOL, BEGIN[:3, 3] * [-1, 1, 1]))
    response = mp.plan(empty_cell(HOME), asked)
    assert not response and "the straight move" in response.message


def test_the_speed_limit_of_an_approach():
    asked = request("cartesian", mp.pose_goal(TOOL, BEGIN @ mp.pose((0, 0, 0.1))), max_link_speed=0.05)
    trajectory = solved(empty_cell(HOME), asked).trajectory
    times = np.linspace(0, trajectory.duration, 1000)
    heights = Posture(empty_cell(), trajectory.joints, trajectory.at(times)).pose(TOOL)[:, 2, 3]
    assert 0.045 < np.abs(np.diff(heights)).max() / times[1] <= 0.05


def test_slowing_keeps_the_curve_when_stretches_have_unequal_steps():
    there = solved(mp.Scene(puck()), request("auto", mp.joint_goal({"x": 1e-4}, 0))).trajectory
    on = solved(mp.Scene(puck(), {"x": 1e-4}), request("auto", mp.joint_goal({"x": 1.5}))).trajectory
    times = np.append(there.nanoseconds, there.nanoseconds[-1] + on.nanoseconds[1:])
    both = mp.Trajectory(on.joints, times, np.concatenate([there.knots, on.knots[1:]]))
    slow = both.slowed(1.2345678)
    assert len(set(np.diff(times))) == 2 and 0 <= slow.duration - 1.2345678 * both.duration < 1e-6
    before, after = (controller_curve(t.times, t.knots)(t.times[:-1] + np.diff(t.times) / 4, 3) for t in (both, slow))
    assert after * 1.2345678**3 == pytest.approx(before, rel=1e-5, abs=1e-5)
