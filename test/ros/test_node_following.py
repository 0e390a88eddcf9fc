"""The node beside a move_group that starts late, dies, restarts or sends a scene that cannot be used."""

import time

import pytest
from moveit_msgs.srv import GetMotionPlan
from ros_messages import GOAL, PLAN, POST, START, ask, assert_code, box, motion_faults, request_message
from ros_stand_ins import Diagnostics, MoveGroup

from mgmp_planner import ErrorCode
from mgmp_planner.bench.trial import Trial
from mgmp_planner.ros.calls import wait_until
from mgmp_planner.ros.scene_monitor import HOLD_BACK

HASTY = request_message(seconds=0.1)
TALLER = (0.1, 0.1, 0.9), (0.65, 0.0, 0.45)


@pytest.fixture(scope="module")
def late():
    with Trial() as trial:
        trial.start(planners="rrt_connect")
        diagnostics = Diagnostics(trial)
        diagnostics.assert_fault("robot", "waiting for the robot's description")
        assert not trial.node.create_client(GetMotionPlan, PLAN).service_is_ready()
        yield trial, diagnostics


@pytest.fixture
def following(late):
    trial, diagnostics = late
    move_groups = [MoveGroup(trial, "kuka", box("post", *POST))]
    diagnostics.assert_well("scene")
    assert wait_until(lambda: ask(trial, request_message()).error_code.val == 1, 30)
    yield trial, diagnostics, move_groups
    trial.remove_node(move_groups[-1].node)
    diagnostics.assert_fault("scene", "has gone")


def planned(trial):
    reply = ask(trial, request_message())
    assert_code(reply, ErrorCode.SUCCESS)
    return reply.trajectory.joint_trajectory


def test_it_takes_the_robot_and_scene_and_follows_diffs(following, kuka):
    trial, _, (move_group,) = following
    assert motion_faults(kuka, planned(trial), POST) == []
    assert motion_faults(kuka, planned(trial), TALLER) != []
    move_group.change(box("post", *TALLER))
    assert motion_faults(kuka, planned(trial), TALLER) == []


def test_a_change_that_move_group_holds_back_is_not_missed(following, kuka):
    trial, _, (move_group,) = following
    move_group.change(box("post", POST[0], (-0.65, 0.0, 0.35)))
    move_group.change(box("other", *POST), quietly=True)
    assert motion_faults(kuka, planned(trial), POST) == []


def test_a_change_that_is_never_published_is_not_missed(following, kuka):
    """As one is that move_group makes before it knows of the node, or that a request overtakes."""
    trial, _, (move_group,) = following
    time.sleep(HOLD_BACK)
    move_group.change(box("post", *TALLER), quietly=True)
    assert motion_faults(kuka, planned(trial), TALLER) == []


def test_a_diff_that_cannot_be_applied_makes_the_scene_stale_until_it_is_mended(following, kuka):
    trial, diagnostics, (move_group,) = following
    move_group.change(box("ghost", (0.1, -0.1, 0.1), (1.0, 1.0, 1.0)))
    diagnostics.assert_fault("scene", "ghost")
    assert_code(ask(trial, HASTY), ErrorCode.SENSOR_INFO_STALE, "ghost")
    move_group.change(box("ghost", (0.1, 0.1, 0.1), (1.0, 1.0, 1.0)))
    assert motion_faults(kuka, planned(trial), POST) == []
    diagnostics.assert_well("scene")


def test_move_group_dies_and_returns_with_another_robot(following, dual_kuka):
    trial, diagnostics, move_groups = following
    trial.remove_node(move_groups[0].node)
    diagnostics.assert_fault("scene", "has gone")
    assert_code(ask(trial, HASTY), ErrorCode.SENSOR_INFO_STALE, "move_group has gone")
    move_groups.append(MoveGroup(trial, "dual_kuka"))
    start = dict(dual_kuka.default_positions)
    request = request_message({"left_A2": 0.2}, start, "left_arm")
    assert wait_until(lambda: ask(trial, request).error_code.val == 1, 30)
    assert_code(ask(trial, request_message(GOAL, START)), ErrorCode.INVALID_GROUP_NAME, "both_arms")
