"""Requests through a real move_group, among them the faults that users report of other planners there."""

import time
from dataclasses import replace

import numpy as np
import oracle
import pytest
import trimesh
from moveit_stack import assert_sound, needs, trajectory_of

import mgmp_planner as mp
from mgmp_planner.messages.problem import request_message, scene_message
from mgmp_planner.planners.registry import BUILT_IN
from mgmp_planner.ros.convert import nanoseconds

pytestmark = needs("controller_manager", "joint_trajectory_controller")
JOINTS = [f"lbr_A{i}" for i in range(1, 8)]
LEFT = dict(zip(JOINTS, [-0.9, 0.85, 0.0, -1.4, 0.0, 0.9, 0.0], strict=True))
RIGHT = LEFT | {"lbr_A1": 0.9}
ACROSS = mp.Request("arm", mp.joint_goal(RIGHT), start=LEFT, time=20.0)
CRATE = mp.Box(0.36, 0.2, 0.5), (0.6, 0.0, 0.24)
REMOVE = b"\1"


@pytest.fixture(scope="module")
def running(launch):
    with launch("kuka.launch.py", "rviz:=false", "scene:=none", namespace="pipeline") as client:
        client.wait_for_launch()
        yield client


@pytest.fixture
def client(running):
    yield running
    running.apply(robot_state={"attached_collision_objects": [{"object": {"operation": REMOVE}}]})
    running.apply(world={"collision_objects": [{"operation": REMOVE}]})


@pytest.fixture
def empty(kuka):
    return mp.Scene(kuka)


def give(client, scene):
    message = scene_message(scene)
    attached = message["robot_state"]["attached_collision_objects"]
    client.apply(world=message["world"], robot_state={"attached_collision_objects": attached})
    return scene


def planned(client, scene, request):
    reply = client.plan(request)
    assert_sound(scene, request, reply, reply.trajectory)
    return trajectory_of(reply.trajectory)


def mesh_box(size):
    box = trimesh.creation.box(size).subdivide()
    return mp.Mesh(box.vertices, box.faces)


@pytest.mark.parametrize("through", ["plan_kinematic_path", "move_action"])
@pytest.mark.parametrize("goal", ["joint", "pose"])
@pytest.mark.parametrize("planner", ["", *BUILT_IN, "straight"])
def test_every_planner_takes_joint_and_pose_goals(client, empty, planner, goal, through):
    goes_straight = planner in ("cartesian", "straight")
    end = LEFT | {"lbr_A2": 0.6, "lbr_A4": -1.3} if goes_straight else RIGHT
    scene = give(client, empty.with_object("crate", *CRATE))
    flange = scene.with_positions(end).frame_pose("lbr_link_ee")
    wanted = mp.joint_goal(end) if goal == "joint" else mp.pose_goal("lbr_link_ee", flange, "world")
    request = replace(ACROSS, goal=wanted, planner=planner)
    if through == "move_action":
        result = client.act(request=request_message(request), planning_options={"plan_only": True})
        assert_sound(scene, request, result, result.planned_trajectory)
    else:
        planned(client, scene, request)


def test_the_certified_curve_arrives_unchanged(client, empty):
    scene = give(client, empty.with_object("crate", *CRATE))
    request = replace(ACROSS, planner="rrt_connect", velocity_scaling=0.3, acceleration_scaling=0.1)
    options = {"plan_only": True, "planning_scene_diff": scene_message(scene)}
    direct = client.act("mgmp_planner/move_action", request=request_message(request), planning_options=options)
    ours, theirs = trajectory_of(direct.planned_trajectory), planned(client, scene, request)
    assert np.array_equal(ours.nanoseconds, theirs.nanoseconds)
    assert np.array_equal(ours.knots, theirs.knots)


def test_ompl_stays_available(client):
    reply = client.plan(replace(ACROSS, planner=""), pipeline_id="ompl")
    assert (reply.error_code.val, reply.error_code.source) == (1, "")


def test_a_thin_plate_is_not_passed_through(client, empty):
    scene = give(client, empty.with_object("plate", mp.Box(0.5, 0.002, 0.6), (0.65, 0, 0.3)))
    assert planned(client, scene, ACROSS).length > 1.81


def test_each_change_to_one_object_is_seen(client, empty):
    for size in (0.3, 0.3, 0.6):
        scene = give(client, empty.with_object("crate", mesh_box([0.36, 0.2, 2 * size]), (0.6, 0, 0.2)))
        assert planned(client, scene, ACROSS).length > 1.81
    moved = {"id": "crate", "operation": b"\3", "header": {"frame_id": "world"}, "pose": {"position": {"x": -2.0}}}
    client.apply(world={"collision_objects": [moved]})
    assert planned(client, empty, ACROSS).length == pytest.approx(1.8, abs=1e-3)
    client.apply(world={"collision_objects": [moved | {"pose": {"position": {"x": 0.6, "z": 0.2}}}]})
    assert planned(client, scene, ACROSS).length > 1.81
    client.apply(world={"collision_objects": [{"id": "crate", "operation": REMOVE}]})
    assert planned(client, empty, ACROSS).length == pytest.approx(1.8, abs=1e-3)


def test_a_requests_own_scene_diff_counts_for_it_alone(client, empty):
    scene = empty.with_object("crate", *CRATE)
    diff = {"is_diff": True, "robot_state": {"is_diff": True}, "world": scene_message(scene)["world"]}
    options = {"plan_only": True, "planning_scene_diff": diff}
    result = client.act(request=request_message(ACROSS), planning_options=options)
    assert_sound(scene, ACROSS, result, result.planned_trajectory)
    assert planned(client, empty, ACROSS).length == pytest.approx(1.8, abs=1e-3)


def test_a_held_rod_is_kept_clear_and_its_tip_can_be_the_goal(client, empty):
    scene = empty.with_positions(LEFT).with_object("low wall", mp.Box(0.5, 0.05, 0.2), (0.65, 0, 0.05))
    at = scene.frame_pose("lbr_link_ee") @ mp.pose((0, 0, 0.155))
    scene = scene.with_object("rod", mesh_box([0.02, 0.02, 0.3]), at, {"tip": mp.pose((0, 0, 0.15))})
    scene = give(client, scene.attaching("rod", "lbr_link_ee", ["lbr_link_7"]))
    assert planned(client, scene, ACROSS).length > 1.81
    there = scene.with_positions(RIGHT).frame_pose("rod/tip")
    planned(client, scene, replace(ACROSS, goal=mp.pose_goal("rod/tip", there, "world")))
    assert [held.object.id for held in client.plan(ACROSS).trajectory_start.attached_collision_objects] == ["rod"]


def test_padding_reaches_the_node(client, empty):
    scene = give(client, empty.with_object("crate", *CRATE))
    padding = {f"lbr_link_{i}": 0.04 for i in range(4, 8)}
    client.apply(link_padding=scene_message(scene.with_padding(padding))["link_padding"])
    try:
        planned(client, scene.with_padding(padding), ACROSS)
    finally:
        client.apply(link_padding=[{"link_name": link, "padding": 0.0} for link in padding])


def test_an_octomap_is_avoided(client, empty):
    centres = np.mgrid[9:16, -1:1, 0:10].reshape(3, -1).T + 0.5
    cells = mp.Cells(np.column_stack([centres, np.full(len(centres), 0.5)]) * 0.05)
    scene = give(client, empty.with_object("<octomap>", cells))
    try:
        assert planned(client, scene, ACROSS).length > 1.81
    finally:
        from std_srvs.srv import Empty

        client.call(Empty, "clear_octomap")


@pytest.mark.parametrize("by_vector", [False, True])
def test_path_constraints_pass_moveits_validation(client, empty, by_vector):
    scene = give(client, empty.with_object("crate", *CRATE))
    level = mp.OrientationConstraint("lbr_link_ee", (0, 1, 0, 0), (0.3, 0.3, 2 * np.pi), "world", by_vector)
    planned(client, scene, replace(ACROSS, path_constraints=[level]))


@pytest.mark.parametrize("step", [0.0, 1e-9])
def test_a_start_at_the_goal_gives_an_executable_message(client, empty, step):
    planned(client, empty, replace(ACROSS, goal=mp.joint_goal(LEFT | {"lbr_A1": -0.9 + step}, 1e-12)))


def test_a_start_a_hair_past_a_limit_plans(client, kuka):
    limit = kuka.joints["lbr_A7"].upper
    assert client.plan(replace(ACROSS, start=LEFT | {"lbr_A7": limit + 1e-6})).error_code.val == 1
    refusal = client.plan(replace(ACROSS, start=LEFT | {"lbr_A7": limit + 0.2})).error_code
    assert refusal.val != 1
    assert "lbr_A7" in refusal.message


def test_the_reason_for_a_failure_survives_move_group(client):
    request = replace(ACROSS, goal=mp.pose_goal("lbr_link_ee", mp.pose((5, 0, 0)), "world"), time=60.0)
    began = time.monotonic()
    direct = client.plan(request, "mgmp_planner/plan_kinematic_path").error_code
    forwarded = client.plan(request).error_code
    executed = client.act(request=request_message(replace(request, start={}))).error_code
    assert time.monotonic() - began < 30, "an unreachable pose must not use up the time allowed"
    assert direct.val == executed.val == mp.ErrorCode.NO_IK_SOLUTION
    assert "lbr_link_ee" in direct.message
    assert forwarded.message == direct.message


@pytest.mark.parametrize("end", [LEFT, RIGHT], ids=["start", "goal"])
def test_a_contact_is_named(client, empty, end):
    give(client, empty.with_object("pebble", mp.Sphere(0.01), empty.with_positions(end).frame_pose("lbr_link_ee")))
    message = client.plan(ACROSS).error_code.message
    assert "pebble" in message
    assert "lbr_link_7" in message


def test_an_unknown_planner_is_refused_by_name(client):
    assert "'RRTstar'" in client.plan(replace(ACROSS, planner="RRTstar")).error_code.message


def test_a_walled_off_goal_takes_no_longer_than_allowed(client, empty):
    give(client, empty.with_object("wall", mp.Box(3, 0.02, 3), (1.7, 0, 0)))
    held = [mp.JointConstraint(joint, LEFT[joint], 0.05, 0.05) for joint in JOINTS[1:4]]
    reply = client.plan(replace(ACROSS, path_constraints=held, time=0.2))
    assert reply.error_code.val != 1
    assert reply.error_code.message
    assert reply.planning_time < 1.0


def test_overlapping_requests_match_their_solo_answers(client, empty):
    scene = give(client, empty.with_object("crate", *CRATE))
    requests = [replace(ACROSS, goal=mp.joint_goal(RIGHT | {"lbr_A7": turn})) for turn in (0.0, 1.0, -2.0)]
    solo = [planned(client, scene, request) for request in requests]
    futures = [client.send(request=request_message(each), planning_options={"plan_only": True}) for each in requests]
    for alone, future in zip(solo, futures, strict=True):
        assert np.array_equal(trajectory_of(client.result(future).result.planned_trajectory).knots, alone.knots)


def test_the_node_stops_a_real_controller_for_a_new_obstacle_and_goes_round(client, empty):
    from sensor_msgs.msg import JointState

    assert client.move_as_rviz_does("arm", LEFT)[1].error_code.val == 1
    client.assert_at(LEFT)
    states = []
    subscription = client.node.create_subscription(JointState, "joint_states", states.append, 1000)
    request = replace(ACROSS, start={}, velocity_scaling=0.25, acceleration_scaling=0.1)
    future = client.send("mgmp_planner/move_action", request=request_message(request))
    client.until(lambda: states and states[-1].position[states[-1].name.index("lbr_A1")] > -0.8, "motion")
    scene = give(client, empty.with_positions(LEFT).with_object("crate", CRATE[0], (0.6, 0.1, 0.24)))
    result = client.result(future).result
    client.assert_at(RIGHT)
    client.node.destroy_subscription(subscription)
    assert "crate is in the way" in result.error_code.message
    assert_sound(scene, request, result, result.executed_trajectory)
    assert oracle.contact(scene, states[0].name, np.array([state.position for state in states])) is None
    # A jump where the stop joins the motion would show as a speed past the limit.
    times = np.array([nanoseconds(state.header.stamp) for state in states[::10]]) * 1e-9
    turns = [state.position[state.name.index("lbr_A1")] for state in states[::10]]
    assert np.abs(np.diff(turns) / np.diff(times)).max() < 1.3 * 0.25 * empty.robot.joints["lbr_A1"].velocity
