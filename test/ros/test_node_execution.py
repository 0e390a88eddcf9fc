"""The node plans and executes: from a client, through the node, to a controller's action server."""

import numpy as np
import oracle
import pytest
from moveit_msgs.action import ExecuteTrajectory, MoveGroup
from ros_messages import (
    GOAL,
    JOINTS,
    MOVE,
    POST,
    START,
    as_trajectory,
    ask,
    assert_code,
    box,
    motion_faults,
    move_goal,
    request_message,
    scene_message,
    with_boxes,
)
from ros_stand_ins import Arms, Diagnostics

from mgmp_planner import ErrorCode
from mgmp_planner.bench.trial import Trial
from mgmp_planner.ros.calls import wait_until

EXECUTE = "mgmp_planner/execute_trajectory"
NEAR = START | {"lbr_A1": -0.9}


class Cell:
    """A node, simulated arms, and a client that publishes the scene."""

    def __init__(self, trial, arms):
        self.trial, self.arms, self.diagnostics = trial, arms, Diagnostics(trial)
        trial.client(MoveGroup, MOVE)
        self._scenes = trial.publisher("planning_scene", scene_message())
        self.diagnostics.assert_well("controllers")

    def show(self, *objects, is_diff=False):
        self._scenes.publish(scene_message(*objects, is_diff=is_diff))

    def move(self, goal=GOAL, start=None, **fields):
        return self.trial.send(MoveGroup, MOVE, move_goal(request_message(goal, start, **fields), plan_only=False))

    def under_way(self, goal=GOAL, **fields):
        errand = self.move(goal, max_velocity_scaling_factor=0.6, **fields)
        assert wait_until(lambda: self.arms.positions["lbr_A1"] > -0.97, 20)
        return errand


def outcome(errand):
    assert errand.ended.wait(60)
    return errand.result


@pytest.fixture(scope="module")
def running():
    with Trial() as trial, Arms(trial, START, "joint_trajectory_controller") as arms:
        trial.start(robot="kuka", planners="mgmp,rrt_connect", joint_state_timeout=0.5)
        yield Cell(trial, arms)


@pytest.fixture
def cell(running):
    running.arms.behaviour, running.arms.reporting = "follow", True
    running.show()
    running.arms.place(START)
    running.diagnostics.assert_well("joint states")
    running.arms.received.clear()
    return running


def assert_touched_nothing(arms, scene):
    states = np.array([[state[name] for name in JOINTS] for state in arms.history])
    assert oracle.contact(scene, JOINTS, states) is None


def test_a_plan_from_the_service_reaches_the_controller(cell, kuka):
    cell.show(box("post", *POST))
    reply = ask(cell.trial, request_message(start=None, planner="mgmp"))
    assert_code(reply, ErrorCode.SUCCESS, "planned by mgmp")
    assert not cell.arms.received, "planning alone moves nothing"
    result = cell.trial.act(ExecuteTrajectory, EXECUTE, ExecuteTrajectory.Goal(trajectory=reply.trajectory))
    assert_code(result, ErrorCode.SUCCESS)
    assert cell.arms.received == [reply.trajectory.joint_trajectory]
    assert motion_faults(kuka, cell.arms.received[0], POST) == []
    assert cell.arms.positions == pytest.approx(GOAL, abs=1e-3)


def test_a_trajectory_that_is_blocked_by_now_is_not_sent(cell):
    straight = ask(cell.trial, request_message()).trajectory
    cell.show(box("post", *POST))
    result = cell.trial.act(ExecuteTrajectory, EXECUTE, ExecuteTrajectory.Goal(trajectory=straight))
    assert_code(result, ErrorCode.INVALID_MOTION_PLAN, "post")
    assert not cell.arms.received


def test_a_start_that_is_not_the_measured_state_is_refused(cell):
    assert_code(outcome(cell.move(start=NEAR)), ErrorCode.START_STATE_INVALID, "lbr_A1 at -0.9")
    assert not cell.arms.received


def test_stale_joint_states_are_refused_until_they_return(cell):
    cell.arms.reporting = False
    cell.diagnostics.assert_fault("joint states", "last reported lbr_A1")
    assert_code(ask(cell.trial, request_message(start=None)), ErrorCode.ROBOT_STATE_STALE, "joint_states")
    assert_code(ask(cell.trial, request_message()), ErrorCode.SUCCESS)  # it names every joint itself
    assert_code(outcome(cell.move(start=START)), ErrorCode.ROBOT_STATE_STALE, "joint_states")
    assert not cell.arms.received
    cell.arms.reporting = True
    cell.diagnostics.assert_well("joint states")
    assert_code(outcome(cell.move(NEAR)), ErrorCode.SUCCESS)


def test_a_blocked_motion_stops_on_its_path_and_goes_round(cell, kuka):
    post = (0.1, 0.1, 0.7), (0.6, 0.25, 0.35)
    errand = cell.under_way()
    cell.show(box("post", *post), is_diff=True)
    result = outcome(errand)
    assert_code(result, ErrorCode.SUCCESS, "post is in the way")
    first, stop, detour = cell.arms.received
    rest = dict(zip(JOINTS, stop.points[-1].positions, strict=True))
    assert motion_faults(kuka, stop, post, goal=rest) == []
    assert motion_faults(kuka, detour, post, start=rest) == []
    assert np.allclose(as_trajectory(stop).positions[:, 1:], first.points[0].positions[1:]), "it left the straight path"
    assert motion_faults(kuka, result.executed_trajectory.joint_trajectory, post) == []
    assert_touched_nothing(cell.arms, with_boxes(kuka, START, post))
    assert cell.arms.positions == pytest.approx(GOAL, abs=1e-3)


def test_a_change_out_of_the_way_does_not_interrupt(cell):
    errand = cell.under_way(START | {"lbr_A1": -0.5})
    cell.show(box("far", (0.1, 0.1, 0.1), (-1.0, 0.0, 0.0)), is_diff=True)
    assert_code(outcome(errand), ErrorCode.SUCCESS)
    assert len(cell.arms.received) == 1


def test_a_goal_that_becomes_blocked_is_reported(cell, kuka):
    crate = (0.2, 0.2, 0.2), tuple(with_boxes(kuka, GOAL).frame_pose("lbr_link_ee")[:3, 3])
    errand = cell.under_way()
    cell.show(box("crate", *crate), is_diff=True)
    assert_code(outcome(errand), ErrorCode.MOTION_PLAN_INVALIDATED_BY_ENVIRONMENT_CHANGE, "cannot be repaired", "crate")
    assert_touched_nothing(cell.arms, with_boxes(kuka, START, crate))
    cell.diagnostics.assert_fault("execution", "crate")


def test_cancelling_brakes_within_the_limits_and_a_second_motion_is_refused(cell, kuka):
    errand = cell.under_way()
    assert_code(outcome(cell.move()), ErrorCode.FAILURE, "another motion")
    errand.cancel()
    assert_code(outcome(errand), ErrorCode.PREEMPTED)
    assert cell.arms.positions["lbr_A1"] < 0.5
    assert motion_faults(kuka, cell.arms.received[-1], goal=cell.arms.positions) == []


def test_joint_states_that_stop_on_the_way_stop_the_arm(cell):
    errand = cell.under_way()
    cell.arms.reporting = False
    assert_code(outcome(errand), ErrorCode.ROBOT_STATE_STALE, "joint_states")
    assert not cell.arms.runs
    assert cell.arms.positions["lbr_A1"] < 0.5


@pytest.mark.parametrize(
    ("behaviour", "words"), [("reject", "rejected"), ("abort", "a motor is too hot"), ("drift", "from the path")]
)
def test_a_controllers_fault_is_reported_and_the_next_motion_runs(cell, behaviour, words):
    cell.arms.behaviour = behaviour
    assert_code(outcome(cell.move()), ErrorCode.CONTROL_FAILED, words)
    assert not cell.arms.runs
    cell.diagnostics.assert_fault("execution", words)
    cell.arms.behaviour = "follow"
    cell.arms.place(START)
    assert_code(outcome(cell.move(NEAR)), ErrorCode.SUCCESS)
    cell.diagnostics.assert_well("execution")


def test_baxters_arms_start_together_once_both_controllers_are_there(trial, baxter):
    home = dict(baxter.default_positions) | dict(baxter.groups["both_arms"].states["both_home"])
    goal = {name: home[name] + 0.2 * name.endswith("w1") for name in baxter.groups["both_arms"].joints}
    table = (0.7, 1.6, 0.04), (0.85, 0.0, -0.3)
    message = move_goal(request_message(goal, None, "both_arms", "auto"), plan_only=False)
    with Arms(trial, home, "left_arm_controller") as arms:
        trial.start(robot="baxter", planners="auto")
        diagnostics = Diagnostics(trial)
        trial.client(MoveGroup, MOVE)
        trial.publisher("planning_scene", scene_message(box("table", *table)))
        diagnostics.assert_fault("controllers", "right_arm_controller")
        assert_code(
            trial.act(MoveGroup, MOVE, message), ErrorCode.CONTROL_FAILED, "right_arm_controller is not running"
        )
        assert not arms.received

        arms.actions.append(arms.serve("right_arm_controller"))
        arms.node.executor.wake()
        diagnostics.assert_well("controllers")
        result = trial.act(MoveGroup, MOVE, message)
        assert_code(result, ErrorCode.SUCCESS)
        planned = result.planned_trajectory.joint_trajectory
        assert motion_faults(baxter, planned, table, start=home, goal=goal, group="both_arms") == []
        one, other = arms.received
        assert one.header.stamp == other.header.stamp
        assert one.header.stamp.sec
        assert arms.positions == pytest.approx(home | goal, abs=1e-3)
