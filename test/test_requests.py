"""Every kind of goal, constraint and start, for every planner, judged by the independent checker."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import Posture, contact, holds, least_distance
from planner_cases import (
    HOME,
    JOINTS,
    LEFT,
    RIGHT,
    TOOL,
    empty_cell,
    every_general_planner,
    every_planner,
    named,
    post_cell,
    refused,
    replayed,
    request,
    solved,
    tool_pose,
    turntable,
)
from random_problems import free_state, made_up_robot
from scipy.spatial.transform import Rotation

import mgmp_planner as mp
from mgmp_planner import ErrorCode
from mgmp_planner.problem.constraints import ConstraintSet

TARGET = tool_pose(LEFT)
DOWN = tuple(Rotation.from_matrix(tool_pose(HOME)[:3, :3]).as_quat())
CUBE = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)


def in_region(*shapes):
    return (mp.PositionConstraint(TOOL, [mp.Placed(shape, at) for shape, at in shapes]),)


GOALS = {
    "pose": mp.pose_goal(TOOL, TARGET),
    "position": mp.position_goal(TOOL, TARGET[:3, 3]),
    "orientation": (mp.OrientationConstraint(TOOL, (0.5, 0.5, 0.5, 0.5)),),
    "euler": (*mp.position_goal(TOOL, TARGET), mp.OrientationConstraint(TOOL, DOWN, (0.01, 0.01, 7), "", False)),
    "pose and a joint": mp.pose_goal(TOOL, TARGET) + mp.joint_goal({"lbr_A3": 0.4}),
    "elbow and tool": mp.position_goal(TOOL, TARGET) + mp.position_goal("lbr_link_4", (0.1, 0.2, 0.7), tolerance=0.05),
    "offset": (mp.PositionConstraint(TOOL, [mp.Placed(mp.Sphere(1e-4), TARGET)], offset=(0.05, 0, 0.2)),),
    "thin box": in_region((mp.Box(0.3, 0.001, 0.02), TARGET)),
    "cylinder": in_region((mp.Cylinder(0.2, 0.002), TARGET @ mp.pose_from_rpy(rpy=(1, 0, 0)))),
    "mesh": in_region((mp.Mesh(CUBE[[0, 3, 5, 6]] * 0.03, [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]), TARGET)),
    "union": in_region((mp.Sphere(0.01), mp.pose((3, 0, 0))), (mp.Sphere(0.01), TARGET)),
    "edge of a region": in_region((mp.Box(4, 4, 4), mp.pose((0, 2.85, 0)))),
}


@every_planner
@pytest.mark.parametrize("kind", GOALS)
def test_goal(planner, kind):
    solved(post_cell(), request(planner, GOALS[kind]))


@every_planner
def test_joints_left_out_of_a_goal_stay_put_unless_that_collides(planner):
    end = solved(post_cell(), request(planner, mp.joint_goal({"lbr_A1": 1.0}))).trajectory.positions[-1]
    assert end == pytest.approx(LEFT)
    end = solved(post_cell(), request(planner, mp.joint_goal({"lbr_A1": 0.0}))).trajectory.positions[-1]
    assert 0 < np.linalg.norm(end - HOME) < 1.0


@every_planner
def test_a_wide_joint_tolerance_is_used_when_the_middle_collides(planner):
    solved(post_cell(), request(planner, mp.joint_goal(named(HOME), tolerance=0.3)))


@every_planner
def test_the_nearest_valid_alternative_wins(planner):
    far, near = LEFT + np.eye(7)[0], (RIGHT + HOME) / 2
    others = [mp.position_goal(TOOL, (5, 0, 0)), mp.joint_goal(named(far)), mp.joint_goal(named(near))]
    response = solved(post_cell(), request(planner, mp.joint_goal(named(HOME)), alternatives=others))
    assert response.trajectory.positions[-1] == pytest.approx(near)


@every_planner
def test_frames_and_subframes(planner):
    """The tip of a held peg goes to a hole in a part, on a robot that stands away from the origin."""
    scene = replace(post_cell(), base=mp.pose_from_rpy((0.1, 0, 0), (0, 0, 0.2)))
    peg, tip = scene.frame_pose(TOOL) @ mp.pose((0, 0, 0.06)), mp.pose_from_rpy((0, 0.01, 0.05), (0.3, 0, 0))
    scene = scene.with_object("peg", mp.Cylinder(0.1, 0.01), peg, {"tip": tip}).attaching("peg", TOOL)
    hole = mp.pose_from_rpy((0, 0, 0.1), (3.0, 0, 0))
    scene = scene.with_object(
        "part", mp.Box(0.1, 0.1, 0.1), mp.pose_from_rpy((0.4, 0.5, 0.2), (0, 0, 1)), {"hole": hole}
    )
    solved(scene, request(planner, mp.pose_goal("peg/tip", np.eye(4), "part/hole")))
    scene = replace(scene, frames={"bench": mp.pose_from_rpy((0.5, 0.3, 0.5), (0, 0, 2))})
    solved(scene, request(planner, mp.position_goal("peg", (0.1, 0, 0), "bench")))


@every_planner
def test_a_frame_on_the_arm_moves_with_it(planner):
    posture = Posture(empty_cell(), JOINTS, [0, 0, 0, -1.0, 0.5, 0.5, 0])
    relative = (np.linalg.inv(posture.pose("lbr_link_3")) @ posture.pose(TOOL))[0]
    solved(empty_cell(), request(planner, mp.pose_goal(TOOL, relative, "lbr_link_3")))


@every_planner
def test_a_pose_goal_takes_the_posture_that_makes_the_motion_short(planner):
    goal = np.add(RIGHT, [0.2, 0.1, -0.2, 0.2, 0.3, -0.2, 0.1])
    response = solved(empty_cell(), request(planner, mp.pose_goal(TOOL, tool_pose(goal))))
    assert response.trajectory.length <= np.linalg.norm(goal - RIGHT)


@every_planner
def test_a_pose_goal_moves_the_elbow_out_of_an_obstacle(planner):
    elbow = Posture(empty_cell(), JOINTS, LEFT).pose("lbr_link_4")[0, :3, 3]
    scene = empty_cell().with_object("lamp", mp.Sphere(0.04), np.add(elbow, [0, 0, 0.06]))
    assert contact(scene, JOINTS, LEFT)
    solved(scene, request(planner, GOALS["pose"]))


@pytest.mark.parametrize(("name", "group"), [("kuka", "arm"), ("baxter", "left_arm"), ("baxter", "both_arms")])
def test_reachable_poses_get_a_goal_state(name, group):
    scene, rng, met = mp.Scene(mp.bundled_robot(name)), np.random.default_rng(0), 0
    space = mp.Space(scene, group)
    for _ in range(100):
        posture = Posture(scene, space.joints, free_state(rng, space))
        goal = sum((mp.pose_goal(tip, posture.pose(tip)[0]) for tip in space.arm.group.tips), ())
        try:
            end = Posture(scene, space.joints, mp.Problem(scene, request("auto", goal, group)).goals)
        except mp.PlanningError:
            continue
        met += all(holds(part, end) for part in goal)
    assert met >= 99


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_constraints_are_judged_as_the_checker_judges_them(seed):
    rng, robot = np.random.default_rng(seed), made_up_robot(seed % 4)
    scene, tip = mp.Scene(robot), robot.groups["arm"].tips[0]
    space, frame = mp.Space(scene, "arm"), str(rng.choice(["", "l1", "l2"]))
    states = rng.normal(0, 0.5, (12, space.dof))
    posture = Posture(scene, space.joints, states[0])
    at = (np.linalg.inv(posture.pose(frame)) @ posture.pose(tip))[0]
    turned, mimic = Rotation.from_matrix(at[:3, :3]).as_quat(), list(robot.joints)[-1]
    for constraint in (
        mp.OrientationConstraint(tip, turned, rng.uniform(0.3, 3.5, 3), frame, bool(rng.integers(2))),
        mp.PositionConstraint(tip, [(mp.Cylinder(0.6, 0.3), at), (mp.Box(1, 0.2, 0.4), at)], frame, (0.1, 0, 0.05)),
        mp.JointConstraint(str(rng.choice([*space.joints, mimic])), rng.choice([0, 6.2]), *rng.uniform(0, 0.6, 2)),
    ):
        ours = ConstraintSet(space, [constraint])
        assert [not ours.fault(q) for q in states] == [
            holds(constraint, Posture(scene, space.joints, q)) for q in states
        ]


PATH_CONSTRAINTS = {
    "level, by rotation vector": mp.OrientationConstraint(TOOL, DOWN, (0.05, 0.05, 7)),
    "level, by Euler angles": mp.OrientationConstraint(TOOL, DOWN, (0.05, 0.05, 7), rotation_vector=False),
    "at one height": mp.PositionConstraint(TOOL, [(mp.Box(3, 3, 0.02), (0, 0, TARGET[2, 3]))]),
    "a locked joint": mp.JointConstraint("lbr_A2", HOME[1], 0.0, 0.0),
}


@every_planner
@pytest.mark.parametrize("kind", PATH_CONSTRAINTS)
def test_path_constraint_holds_between_waypoints(planner, kind):
    scene = empty_cell().with_object("post", mp.Box(0.06, 0.06, 0.45), (0.6, 0.01, 0.225))
    assert contact(scene, JOINTS, HOME)
    solved(scene, request(planner, path_constraints=[PATH_CONSTRAINTS[kind]]))


@every_planner
def test_a_goal_state_keeps_the_path_constraints(planner):
    level, locked = PATH_CONSTRAINTS["level, by Euler angles"], mp.JointConstraint("lbr_A3", 0.0)
    solved(empty_cell(), request(planner, mp.position_goal(TOOL, (0.4, 0.2, 0.6)), path_constraints=[level, locked]))


def test_ends_that_break_a_path_constraint_are_named():
    level, tilted = [PATH_CONSTRAINTS["level, by Euler angles"]], {"lbr_A6": 0.0}
    asked = request("auto", path_constraints=level)
    refused(empty_cell(), replace(asked, start=tilted), ErrorCode.START_STATE_VIOLATES_PATH_CONSTRAINTS, TOOL)
    asked = replace(asked, goal=mp.joint_goal(named(LEFT) | tilted))
    refused(empty_cell(), asked, ErrorCode.GOAL_VIOLATES_PATH_CONSTRAINTS, TOOL)
    asked = request("auto", path_constraints=[mp.JointConstraint("lbr_A1", -1.0, 0.5, 0.5)])
    refused(empty_cell(), asked, ErrorCode.GOAL_VIOLATES_PATH_CONSTRAINTS, "lbr_A1")


def test_goals_that_cannot_be_met_say_why(baxter):
    refused(empty_cell(), request("auto", mp.joint_goal({"lbr_A2": 2.5})), ErrorCode.GOAL_STATE_INVALID, "lbr_A2")
    both = mp.joint_goal({"lbr_A2": 0.1}) + mp.joint_goal({"lbr_A2": 0.5})
    refused(empty_cell(), request("auto", both), ErrorCode.INVALID_GOAL_CONSTRAINTS, "contradict")
    asked = request("auto", mp.joint_goal({"head_pan": 1.0}), "left_arm")
    refused(mp.Scene(baxter), asked, ErrorCode.INVALID_GOAL_CONSTRAINTS, "head_pan")
    asked = request("auto", mp.position_goal("right_gripper", (0.5, 0, 0.3)), "left_arm")
    refused(mp.Scene(baxter), asked, ErrorCode.NO_IK_SOLUTION, "right_gripper")
    asked = request("auto", mp.position_goal(TOOL, (0.56, 0.01, 0.3)))
    refused(post_cell(), asked, ErrorCode.GOAL_IN_COLLISION, "post")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: request("auto", mp.joint_goal({"elbow": 0})), "elbow"),
        (lambda: request("auto", mp.position_goal("hand", (0, 0, 1))), "hand"),
        (lambda: request("auto", mp.position_goal(TOOL, (0, 0, 1), "nowhere")), "nowhere"),
        (lambda: request("auto", mp.position_goal("post", (0, 0, 1))), "post"),
        (lambda: request("auto", named(LEFT)), "joint_goal"),
        (lambda: request("auto", alternatives=GOALS["pose"]), "list of goals"),
        (lambda: request("auto", path_constraints=GOALS["pose"][0]), "path_constraints"),
        (lambda: request("auto", mp.joint_goal(named(LEFT), -1)), "negative"),
        (lambda: request("auto", (mp.OrientationConstraint(TOOL, (0, 0, 0, 0)),)), "quaternion"),
        (lambda: request("auto", seeds=[mp.Seed(JOINTS[:2], [[0, 0]])]), "lbr_A3"),
        (lambda: request("chomps"), "chomp"),
    ],
)
def test_a_malformed_request_is_refused_by_name(make, words):
    with pytest.raises(mp.InputError, match=words):
        mp.plan(post_cell(), make())


def message(**fields):
    joints = [{"joint_name": name, "position": value} for name, value in named(LEFT).items()]
    return {"group_name": "arm", "goal_constraints": [{"joint_constraints": joints}], **fields}


@every_planner
@pytest.mark.parametrize("is_diff", [False, True])
def test_a_partial_start_state_is_absolute_and_laid_over_the_scene(planner, is_diff):
    scene = post_cell().with_object("load", mp.Sphere(0.02), tool_pose(RIGHT) @ mp.pose((0, 0, 0.03)))
    state = {"joint_state": {"name": ["lbr_A3"], "position": [0.2]}, "is_diff": is_diff}
    scene, asked = mp.read_request(scene.attaching("load", TOOL), message(start_state=state, planner_id=planner))
    response = solved(scene, replace(asked, time=30))
    assert response.trajectory.positions[0] == pytest.approx(RIGHT + 0.2 * np.eye(7)[2])
    assert ("load" in scene.attached) == is_diff


def test_message_fields_mean_what_they_mean_in_moveit():
    turned = {"link_name": TOOL, "orientation": {"w": 1.0}, "absolute_z_axis_tolerance": 7.0}
    path = {"orientation_constraints": [turned, turned | {"parameterization": 1}, turned | {"parameterization": 9}]}
    points = [{"positions": list(q)} for q in (RIGHT, HOME)]
    fields = message(
        planner_id="arm[stomp]",
        max_velocity_scaling_factor=0.0,
        max_acceleration_scaling_factor=0.2,
        num_planning_attempts=0,
        path_constraints=path,
        reference_trajectories=[{"joint_trajectory": [{"joint_names": JOINTS, "points": points}]}],
        trajectory_constraints={"constraints": message()["goal_constraints"]},
    )
    asked = mp.read_request(empty_cell(), fields)[1]
    assert (asked.planner, asked.time, asked.attempts) == ("stomp", 1.0, 1)
    assert (asked.velocity_scaling, asked.acceleration_scaling) == (1.0, 0.2)
    assert [constraint.rotation_vector for constraint in asked.path_constraints] == [False, True, False]
    assert [seed.waypoints.tolist() for seed in asked.seeds] == [[list(RIGHT), list(HOME)], [list(LEFT)]]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"goal_constraints": []}, "no goal"),
        ({"goal_constraints": [{"visibility_constraints": [{}]}]}, "visibility"),
        ({"goal_constraints": [{"position_constraints": [{"link_name": TOOL}]}]}, "region"),
        ({"path_constraints": {"orientation_constraints": [{"link_name": TOOL, "orientation": {"w": 2}}]}}, "unit"),
        ({"start_state": {"joint_state": {"name": ["lbr_A1"], "position": [0], "velocity": [1]}}}, "moving"),
    ],
)
def test_what_moveit_would_pass_over_is_refused(fields, words):
    with pytest.raises(mp.InputError, match=words):
        mp.read_request(empty_cell(), message(**fields))


@every_planner
def test_a_start_a_hair_past_a_limit(planner):
    past = {"lbr_A7": empty_cell().robot.joints["lbr_A7"].upper + 2e-3}
    for goal in (mp.joint_goal(named(LEFT)), mp.joint_goal(named(LEFT) | past), GOALS["pose"]):
        solved(post_cell(), request(planner, goal, start=past))


@every_planner
def test_a_start_and_a_goal_a_millimetre_from_a_table(planner):
    table = [(mp.Box(0.2, 0.2, 0.1), (0, side, 0)) for side in (-0.47, 0.47)]
    scene = empty_cell().with_object("table", table, (0.32, 0, 0.2))
    lift = least_distance(scene, JOINTS, RIGHT, world_only=True) - 1e-3
    scene = post_cell().with_object("table", table, (0.32, 0, 0.2 + lift))
    assert least_distance(scene, JOINTS, LEFT, world_only=True) == pytest.approx(1e-3, abs=1e-4)
    solved(scene, request(planner))


@every_planner
@pytest.mark.parametrize("goal", [mp.joint_goal(named(RIGHT)), mp.pose_goal(TOOL, tool_pose(RIGHT))])
def test_a_start_that_meets_the_goal_stays(planner, goal):
    trajectory = solved(post_cell(), request(planner, goal)).trajectory
    assert len(trajectory.knots) >= 2 and trajectory.length == 0


@every_general_planner
def test_a_continuous_joint_goes_the_long_way_only_when_the_short_one_is_blocked(planner):
    scene, goal = mp.Scene(turntable(), {"turn": 4 * np.pi}), mp.joint_goal({"turn": 1.0, "lift": 0.0})
    assert solved(scene, request(planner, goal)).trajectory.positions[-1, 0] == pytest.approx(4 * np.pi + 1)
    scene = scene.with_object("post", mp.Cylinder(1, 0.02), (0.3, 0.15, 0))
    assert solved(scene, request(planner, goal)).trajectory.positions[-1, 0] == pytest.approx(2 * np.pi + 1)


@every_general_planner
def test_a_pose_goal_does_not_unwind_a_continuous_joint(planner):
    scene = mp.Scene(turntable(), {"turn": -20.0})
    goal = mp.pose_goal("l2", mp.pose_from_rpy((0, 0, 0.05), (0, 0, -20.5)))
    assert solved(scene, request(planner, goal)).trajectory.positions[-1] == pytest.approx([-20.5, 0.05], abs=1e-3)


@every_planner
def test_a_recording_of_many_points_is_a_seed(planner):
    recording = np.linspace([RIGHT, 0 * HOME], [0 * HOME, LEFT], 10_000).swapaxes(0, 1).reshape(-1, 7)
    solved(post_cell(), request(planner, seeds=[mp.Seed(JOINTS[::-1], recording[:, ::-1])]))


@every_planner
def test_the_link_speed_limit(planner):
    trajectory = solved(post_cell(), request(planner, max_link_speed=0.25)).trajectory
    times = np.linspace(0, trajectory.duration, 2000)
    points = Posture(post_cell(), JOINTS, trajectory.at(times)).pose(TOOL)[:, :3, 3]
    assert 0.2 < np.linalg.norm(np.diff(points, axis=0), axis=1).max() / times[1] <= 0.25


@every_planner
def test_the_clearance_is_kept_wherever_the_ends_allow_it(planner):
    beside = tool_pose(RIGHT) @ mp.pose((0, 0, 0.03))
    scene = post_cell().with_object("part", mp.Box(0.04, 0.04, 0.04), beside)
    states = replayed(scene, solved(scene, request(planner), clearance=0.05).trajectory).states[::15]
    assert least_distance(post_cell(), JOINTS, states, 0.06, world_only=True) >= 0.05 - 1e-4
    at_start = least_distance(scene, JOINTS, RIGHT, world_only=True)
    assert at_start < 0.02
    assert least_distance(scene, JOINTS, states, 0.02, world_only=True) >= at_start - 1.1e-3
