"""The node on its own, with no move_group, over real DDS."""

import json
import shlex

import oracle
import pytest
from moveit_msgs.action import MoveGroup
from moveit_msgs.srv import QueryPlannerInterfaces
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from ros_messages import (
    GOAL,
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
from visualization_msgs.msg import MarkerArray

from mgmp_planner import ErrorCode, Mesh, Scene, cli, planner_ids, pose
from mgmp_planner.bench.large_inputs import boulder
from mgmp_planner.bench.trial import Trial
from mgmp_planner.messages.response import state_message
from mgmp_planner.ros.calls import wait_until
from mgmp_planner.ros.convert import filled
from mgmp_planner.settings import SETTINGS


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
    publisher = trial.publisher("planning_scene", scene_message(box("post", *POST), is_diff=True))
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


def set_parameter(trial, name, value):
    request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
    return trial.call(SetParameters, "mgmp_planner/set_parameters", request).results[0]


def test_every_setting_is_a_described_and_bounded_parameter(trial):
    request = DescribeParameters.Request(names=list(SETTINGS))
    described = trial.call(DescribeParameters, "mgmp_planner/describe_parameters", request).descriptors
    assert [entry.description for entry in described] == [entry.metadata["description"] for entry in SETTINGS.values()]
    assert described[list(SETTINGS).index("clearance")].floating_point_range[0].to_value == 1.0
    assert not set_parameter(trial, "clearance", -1.0).successful
    assert "'lime'" in set_parameter(trial, "starts", "lime").reason


def test_a_changed_setting_takes_effect(trial, kuka):
    assert set_parameter(trial, "clearance", 0.05).successful
    result = trial.act(
        MoveGroup, MOVE, move_goal(request_message(), scene_message(box("post", *POST), positions=START))
    )
    assert set_parameter(trial, "clearance", 0).successful
    motion = as_trajectory(result.planned_trajectory.joint_trajectory)
    assert oracle.least_distance(with_boxes(kuka, START, POST), motion.joints, motion.positions, world_only=True) > 0.05


def test_a_misspelt_parameter_ends_the_node_with_the_cure(trial, tmp_path):
    with (tmp_path / "log").open("wb") as log:
        assert trial.start(robot="kuka", clearence=0.1, log=log).wait(600) == 2
    trial.processes.pop()
    assert "did you mean 'clearance'" in (tmp_path / "log").read_text()


def test_a_saved_failure_replays_with_the_same_answer(trial, kuka, tmp_path, monkeypatch):
    assert set_parameter(trial, "save_failures", str(tmp_path)).successful
    pebble = box("pebble", (0.02, 0.02, 0.02), with_boxes(kuka, GOAL).frame_pose("lbr_link_ee")[:3, 3])
    result = trial.act(MoveGroup, MOVE, move_goal(request_message(), scene_message(pebble, positions=START)))
    assert_code(result, ErrorCode.GOAL_IN_COLLISION, "pebble")
    assert_code(ask(trial, request_message()), ErrorCode.SUCCESS)
    assert wait_until(lambda: list(tmp_path.glob("*/command.txt")), 30)
    assert set_parameter(trial, "save_failures", "").successful
    (folder,) = tmp_path.iterdir()
    monkeypatch.chdir(folder)
    assert cli.main([*shlex.split((folder / "command.txt").read_text())[1:], "--out", "again.json"]) == 1
    again = json.loads((folder / "again.json").read_text())["error_code"]
    assert (again["val"], again["message"]) == (result.error_code.val, result.error_code.message)


def test_rviz_gets_the_path_and_on_request_candidates_and_spheres(trial, kuka):
    shown = []
    markers = trial.node.create_subscription(MarkerArray, "mgmp_planner/markers", shown.append, 10)
    goal = move_goal(request_message(planner="chomp"), scene_message(box("post", *POST), positions=START))

    def drawn():
        shown.clear()
        assert wait_until(lambda: trial.act(MoveGroup, MOVE, goal) and wait_until(lambda: shown, 1.0), 30)
        return {marker.ns: marker for marker in shown[-1].markers[1:]}

    (path,) = drawn().values()
    for point, state in ((path.points[0], START), (path.points[-1], GOAL)):
        flange = with_boxes(kuka, state).frame_pose("lbr_link_ee")[:3, 3]
        assert [point.x, point.y, point.z] == pytest.approx(flange, abs=1e-3)
    for name in ("show_candidates", "show_spheres"):
        assert set_parameter(trial, name, True).successful
    assert drawn().keys() == {"path", "candidates", "spheres"}
    trial.node.destroy_subscription(markers)


@pytest.mark.parametrize("through", ["service", "action"])
def test_a_held_mesh_comes_back_in_the_reply(trial, kuka, through):
    vertices, faces = boulder(2000, 0, 0.04)
    scene = Scene(kuka, START)
    scene = scene.with_object("stone", Mesh(vertices, faces), scene.frame_pose("lbr_link_ee") @ pose((0, 0, 0.06)))
    request = request_message()
    filled(request.start_state, state_message(scene.attaching("stone", "lbr_link_ee")))
    reply = ask(trial, request) if through == "service" else trial.act(MoveGroup, MOVE, move_goal(request))
    assert_code(reply, ErrorCode.SUCCESS)
    (mesh,) = reply.trajectory_start.attached_collision_objects[0].object.meshes
    assert [[point.x, point.y, point.z] for point in mesh.vertices] == vertices.tolist()
    assert [list(triangle.vertex_indices) for triangle in mesh.triangles] == faces.tolist()
