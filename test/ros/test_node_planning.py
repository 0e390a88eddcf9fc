"""The node on its own, with no move_group, over real DDS."""

import pytest
from moveit_msgs.action import MoveGroup
from moveit_msgs.msg import PlanningScene
from moveit_msgs.srv import QueryPlannerInterfaces
from ros_messages import (
    MOVE,
    POST,
    START,
    ask,
    box,
    motion_faults,
    move_goal,
    request_message,
    scene_message,
)

from mgmp_planner import ErrorCode, planner_ids
from mgmp_planner.ros.calls import wait_until
from mgmp_planner.ros.trial import Trial


@pytest.fixture(scope="module")
def trial():
    with Trial() as trial:
        trial.start(robot="kuka", move_group="")
        yield trial


def test_the_query_lists_every_planner(trial):
    reply = trial.call(QueryPlannerInterfaces, "mgmp_planner/query_planner_interface", QueryPlannerInterfaces.Request())
    assert [entry.planner_ids for entry in reply.planner_interfaces] == [planner_ids()]


def test_the_service_plans_around_a_published_scene(trial, kuka):
    straight = ask(trial, request_message())
    assert motion_faults(kuka, straight.trajectory.joint_trajectory) == []
    assert motion_faults(kuka, straight.trajectory.joint_trajectory, POST) != []
    publisher = trial.node.create_publisher(PlanningScene, "planning_scene", 10)
    assert wait_until(publisher.get_subscription_count, 10)
    publisher.publish(scene_message(box("post", *POST), is_diff=True))
    reply = ask(trial, request_message())
    assert reply.error_code.val == ErrorCode.SUCCESS, reply.error_code.message
    assert motion_faults(kuka, reply.trajectory.joint_trajectory, POST) == []
    publisher.publish(scene_message())


def test_the_action_plans_on_the_scene_that_it_is_sent(trial, kuka):
    goal = move_goal(request_message(start=None), scene_message(box("post", *POST), positions=START))
    result = trial.act(MoveGroup, MOVE, goal)
    assert result.error_code.val == ErrorCode.SUCCESS, result.error_code.message
    assert motion_faults(kuka, result.planned_trajectory.joint_trajectory, POST) == []


def test_bad_input_is_refused_by_name(trial):
    code = ask(trial, request_message(group="leg")).error_code
    assert (code.val, "'leg'" in code.message) == (ErrorCode.INVALID_GROUP_NAME, True)
