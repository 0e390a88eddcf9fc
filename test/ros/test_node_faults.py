"""Planners that raise or hang, too many clients, and signals."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from moveit_msgs.action import MoveGroup
from moveit_msgs.srv import GetMotionPlan
from ros_messages import MOVE, PLAN, ask, assert_code, move_goal, request_message
from ros_stand_ins import Diagnostics

from mgmp_planner import ErrorCode
from mgmp_planner.bench.trial import Trial
from mgmp_planner.ros.calls import wait_until

ENDLESS = move_goal(request_message(planner="searches_for_ever", seconds=600.0))


@pytest.fixture(scope="module")
def trial():
    with Trial() as trial:
        planners = "rrt_connect,raises,dawdles,searches_for_ever"
        trial.start("users_planners", robot="kuka", move_group="", planners=planners, workers=1, queue_size=3)
        trial.client(GetMotionPlan, PLAN)
        yield trial


@pytest.fixture(scope="module")
def diagnostics(trial):
    return Diagnostics(trial)


def test_a_planner_that_raises_is_reported(trial, diagnostics):
    assert_code(ask(trial, request_message(planner="raises")), ErrorCode.CRASH, "a slip of the user's")
    diagnostics.assert_fault("planners", "a slip of the user's")
    assert_code(ask(trial, request_message()), ErrorCode.SUCCESS)


def test_a_full_queue_refuses_and_says_so(trial, diagnostics):
    request = request_message(planner="searches_for_ever", seconds=0.5)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: ask(trial, request), range(8)))
    assert sorted(reply.error_code.val for reply in replies) == [ErrorCode.TIMED_OUT] * 4 + [ErrorCode.FAILURE] * 4
    assert sum("overloaded" in reply.error_code.message for reply in replies) == 4
    diagnostics.assert_fault("queue", "overloaded")
    assert_code(ask(trial, request_message()), ErrorCode.SUCCESS)


def test_a_cancelled_goal_frees_its_worker(trial):
    errand = trial.send(MoveGroup, MOVE, ENDLESS)
    errand.cancel()
    assert errand.ended.wait(30)
    assert_code(errand.result, ErrorCode.PREEMPTED)
    assert_code(ask(trial, request_message()), ErrorCode.SUCCESS)


def test_a_planner_that_ignores_the_deadline_is_answered_for(trial):
    assert_code(ask(trial, request_message(planner="dawdles", seconds=0.02)), ErrorCode.TIMED_OUT, "0.02 s allowed")
    assert_code(ask(trial, request_message(seconds=1.5)), ErrorCode.SUCCESS)


def test_ctrl_c_answers_the_open_goals_and_ends_the_node(trial):
    errand = trial.send(MoveGroup, MOVE, ENDLESS)
    assert wait_until(lambda: errand.accepted, 30)
    assert_code(ask(trial, request_message(seconds=0.2)), ErrorCode.TIMED_OUT, "waiting behind other requests")
    trial.processes[0].send_signal(signal.SIGINT)
    assert errand.ended.wait(30)
    assert_code(errand.result, ErrorCode.PREEMPTED, "shut down")
    assert trial.processes[0].wait(30) == 0
