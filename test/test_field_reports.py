"""Faults that users have reported in other planners. Those that need ROS are in test/ros."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from oracle import Posture, contact, least_distance
from planner_cases import (
    HOME,
    JOINTS,
    LEFT,
    PLANNERS,
    RIGHT,
    TOOL,
    chain_robot,
    collision,
    cube_mesh,
    empty_cell,
    every_general_planner,
    every_planner,
    line_is_blocked,
    named,
    post_cell,
    puck,
    refused,
    replayed,
    request,
    solved,
    tool_pose,
    turntable,
)
from scipy.spatial.transform import Rotation

import mgmp_planner as mp
from mgmp_planner import ErrorCode
from mgmp_planner.planners import registry
from mgmp_planner.robot.load import parse_robot

HAND = tool_pose(HOME)[:3, 3]
DOWN = tuple(Rotation.from_matrix(tool_pose(HOME)[:3, :3]).as_quat())
XY = ["x", "y"]
VERTICES, FACES = cube_mesh(0.12)
CUBES = {
    "primitive": mp.Box(0.24, 0.24, 0.24),
    "closed": mp.Mesh(VERTICES, FACES),
    "open": mp.Mesh(VERTICES, FACES[VERTICES[FACES].mean(axis=1)[:, 2] < 0.1]),
    "flipped": mp.Mesh(VERTICES, FACES[:, ::-1]),
    "mixed": mp.Mesh(VERTICES, np.concatenate([FACES[::2], FACES[1::2, ::-1]])),
}


def detour(scene, asked, **settings):
    assert line_is_blocked(scene)
    return solved(scene, asked, **settings)


@every_planner
def test_a_thin_plate_is_not_jumped(planner):
    detour(empty_cell().with_object("plate", mp.Box(0.4, 0.002, 0.4), (HAND[0] + 0.1, 0, 0.3)), request(planner))


@every_general_planner
def test_a_film_across_the_whole_way_is_a_failure_even_with_coarse_checks(planner):
    scene = mp.Scene(puck(0.001)).with_object("film", mp.Box(0.0001, 5, 1), (0.513, 0, 0))
    response = mp.plan(scene, request(planner, mp.joint_goal({"x": 1, "y": 0}), time=0.1), mp.Settings(resolution=0.5))
    assert response.code == ErrorCode.TIMED_OUT


@every_planner
def test_no_seed_passes_through_a_box_or_takes_a_wild_detour(planner):
    scene = post_cell()
    motions = [mp.plan(scene, request(planner), mp.Settings(seed=seed)).trajectory for seed in range(50)]
    assert max(motion.length for motion in motions) < 1.6 * np.linalg.norm(LEFT - RIGHT)
    distinct = {motion.knots.tobytes(): motion for motion in motions}.values()
    assert not contact(scene, JOINTS, np.concatenate([replayed(scene, motion).states[::2] for motion in distinct]))


@every_planner
@pytest.mark.parametrize("kind", CUBES)
def test_a_cube_blocks_the_way_however_it_is_described(planner, kind):
    detour(empty_cell().with_object("cube", CUBES[kind], np.add(HAND, [0.02, 0.01, -0.02])), request(planner))


@every_planner
def test_a_shelf_in_the_urdf_is_avoided(planner, kuka):
    shelf = collision('<box size="0.1 0.1 0.6"/>', "0.56 0.01 0.3")
    fixed = f'<joint name="bolts" type="fixed"><parent link="{kuka.root}"/><child link="shelf"/></joint>'
    urdf = kuka.urdf.replace("</robot>", f'<link name="shelf">{shelf}</link>{fixed}</robot>')
    srdf = f'<robot><group name="arm"><chain base_link="lbr_link_0" tip_link="{TOOL}"/></group></robot>'
    robot = replace(parse_robot(urdf, srdf), allowed=kuka.allowed)
    detour(mp.Scene(robot, named(RIGHT)), request(planner))


@every_planner
@pytest.mark.parametrize("depth", [0.08, 0.001])
def test_a_table_one_voxel_thick_is_seen(planner, depth):
    x, y = np.meshgrid(np.arange(-3, 3) * 0.03 + HAND[0], np.arange(-3, 3) * 0.03)
    table = mp.Cells(np.column_stack([x.ravel(), y.ravel(), np.zeros(36), np.full(36, 0.015)]))
    below = empty_cell().with_object("table", table, (0, 0, HAND[2] - 0.05))
    height = HAND[2] - 0.05 + least_distance(below, JOINTS, HOME, world_only=True) + depth
    scene = below.with_object_moved("table", (0, 0, height))
    refused(scene, request(planner, start=named(HOME)), ErrorCode.START_STATE_IN_COLLISION, "table")
    detour(scene, request(planner))


@every_general_planner
@pytest.mark.parametrize("padding", [0.0, 0.01])
def test_a_corner_with_three_millimetres_to_spare(planner, padding):
    scene, half = mp.Scene(puck(0.02, 0.4), {"x": -0.3}).with_padding({"l2": padding}), 0.023 + padding
    scene = scene.with_object("inner", mp.Box(1, 1, 1), (-0.5 - half, 0.5 + half, 0))
    scene = scene.with_object("below", mp.Box(2, 1, 1), (0, -0.5 - half, 0))
    scene = scene.with_object("beside", mp.Box(1, 2, 1), (0.5 + half, 0, 0))
    solved(scene, request(planner, mp.joint_goal({"x": 0, "y": 0.3})))


@every_general_planner
def test_sensor_noise_past_a_prismatic_limit(planner):
    asked = request(planner, mp.joint_goal({"x": 0, "y": 1}))
    solved(mp.Scene(puck(), {"x": 2 + 1e-6}), asked)
    refused(mp.Scene(puck(), {"x": 2.2}), asked, ErrorCode.START_STATE_INVALID, "x at 2.2")


def neutral(baxter):
    return {name: value for side in ("left", "right") for name, value in named_state(baxter, side).items()}


def named_state(baxter, side):
    return baxter.groups[f"{side}_arm"].states[f"{side}_neutral"]


@every_planner
def test_a_joint_outside_the_group_may_be_out_of_range(planner, baxter):
    solved(
        mp.Scene(baxter, {"head_pan": 2.0}), request(planner, mp.joint_goal(named_state(baxter, "left")), "left_arm")
    )


@every_planner
@pytest.mark.parametrize("name", ["kuka", "dual_kuka", "baxter"])
def test_every_named_pose_is_a_valid_start_and_goal(planner, name):
    scene = mp.Scene(mp.bundled_robot(name))
    poses = [(group.name, q) for group in scene.robot.groups.values() for q in group.states.values() if len(q) > 2]
    assert poses
    for group, state in poses:
        solved(scene, request(planner, mp.joint_goal(state), group, start=state))


@every_planner
def test_repeated_waypoints_and_tiny_moves_are_timed(planner):
    seed = mp.Seed(JOINTS, [RIGHT, RIGHT, HOME, HOME, LEFT, LEFT])
    solved(empty_cell(), request(planner, seeds=[seed]))
    for size in (0.0, 1e-9, 1e-6, 1e-3):
        response = solved(empty_cell(), request(planner, mp.joint_goal(named(RIGHT + size), 0.0)))
        points = mp.response_message(response)["trajectory"]["joint_trajectory"]["points"]
        assert len(points) > 1 and points[-1]["velocities"] == points[-1]["accelerations"] == [0.0] * 7


@pytest.fixture
def own_planners(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})


@pytest.mark.parametrize("scaling", [0.0, 0.1, 1.0])
def test_a_reversal_keeps_the_limits(own_planners, scaling):
    mp.register_planner("there and back", lambda problem: [np.array([[0, 0], [1, 0], [0, 1e-3]])])
    goal = [{"joint_name": "x", "position": 0.0}, {"joint_name": "y", "position": 1e-3}]
    message = {"group_name": "arm", "planner_id": "there and back", "goal_constraints": [{"joint_constraints": goal}]}
    message |= {"max_velocity_scaling_factor": scaling, "max_acceleration_scaling_factor": scaling}
    scene, asked = mp.read_request(mp.Scene(puck()), message | {"allowed_planning_time": 30})
    assert solved(scene, asked).trajectory.positions[:, 0].max() > 0.4


@every_planner
def test_an_empty_scene_gives_the_straight_line(planner):
    goal = np.add(LEFT, [0.3, -0.5, 0.4, 0.2, 1.0, -0.3, 2.0])
    trajectory = solved(empty_cell(), request(planner, mp.joint_goal(named(goal)))).trajectory
    assert trajectory.length == pytest.approx(np.linalg.norm(goal - RIGHT))


def pose_plan(planner, goal=LEFT):
    return mp.plan(post_cell(), request(planner, mp.pose_goal(TOOL, tool_pose(goal)))).trajectory.knots.tolist()


def test_a_request_repeats_exactly_after_others_and_after_a_restart():
    script = "import json, test_field_reports as t; print(json.dumps([t.pose_plan(p) for p in t.PLANNERS[::-1]]))"
    folders = [str(folder) for folder in Path(__file__).parents[:2]]
    script = f"import sys; sys.path[:0] = {folders}; {script}"
    restarted = json.loads(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    for planner, fresh in zip(PLANNERS, restarted[::-1], strict=True):
        first, other, again = pose_plan(planner), pose_plan(planner, LEFT + 0.1), pose_plan(planner)
        assert first == again == fresh != other, planner


@every_planner
def test_overlapping_requests_match_their_solo_results(planner):
    goals = [LEFT + 0.03 * index for index in range(6)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(pose_plan, [planner] * len(goals), goals))
    assert together == [pose_plan(planner, goal) for goal in goals]


@every_planner
@pytest.mark.parametrize("rotation_vector", [False, True])
def test_a_level_tool_never_flips(planner, rotation_vector):
    level = mp.OrientationConstraint(TOOL, DOWN, (0.3, 0.3, 2 * np.pi), rotation_vector=rotation_vector)
    goal = mp.joint_goal(named(np.add(LEFT, [0, 0, 0, 0, 0, 0, -2.5])))
    trajectory = solved(post_cell(), request(planner, goal, path_constraints=[level])).trajectory
    assert replayed(post_cell(), trajectory).pose(TOOL)[:, 2, 2].max() < -np.cos(0.45)


@every_planner
def test_a_joint_constraint_forbids_the_easy_detour(planner):
    free = solved(post_cell(), request(planner)).trajectory.positions
    j = 1 + np.abs(free - HOME)[:, 1:].max(axis=0).argmax()
    room = np.abs(free[:, j] - HOME[j]).max() / 5
    solved(post_cell(), request(planner, path_constraints=[mp.JointConstraint(JOINTS[j], HOME[j], room, room)]))


@every_planner
def test_a_constraint_broken_only_at_an_end_is_refused_every_time(planner):
    for middle, code in (
        (0.001, ErrorCode.START_STATE_VIOLATES_PATH_CONSTRAINTS),
        (-0.001, ErrorCode.GOAL_VIOLATES_PATH_CONSTRAINTS),
    ):
        asked = request(planner, path_constraints=[mp.JointConstraint("lbr_A1", middle, 1.0, 1.0)])
        for _ in range(100):
            refused(empty_cell(), asked, code, "lbr_A1")
    solved(empty_cell(), request(planner))


@every_planner
def test_a_goal_inside_a_shelf_opening_with_a_seed_through_its_wall(planner):
    goal = np.array([0, 0.9, 0, -1.6, 0, -0.93, 0])  # the tool points forwards
    start, mouth = goal - np.eye(7)[0], tool_pose(goal)[:3, 3] + [0.13, 0, 0]
    scene = empty_cell(start)
    for axis, size in ((1, (0.3, 0.02, 0.24)), (2, (0.3, 0.24, 0.02))):
        for side in (-0.11, 0.11):
            scene = scene.with_object(f"wall {axis} {side}", mp.Box(*size), mouth + side * np.eye(3)[axis])
    assert line_is_blocked(scene, start, goal)
    solved(scene, request(planner, mp.joint_goal(named(goal)), seeds=[mp.Seed(JOINTS, [start, goal])]))


@every_general_planner
def test_a_valid_seed_through_a_narrow_gap_is_enough(planner):
    scene = mp.Scene(puck(0.02))
    for side in (-1, 1):
        scene = scene.with_object(f"wall {side}", mp.Box(0.6, 4, 1), (0.5, 1 + side * 2.0205, 0))
    seed = np.array([[0, 0], [0.1, 1], [0.9, 1], [1, 0]])
    response = solved(scene, request(planner, mp.joint_goal({"x": 1, "y": 0}), seeds=[mp.Seed(XY, seed)]))
    assert response.trajectory.length <= np.linalg.norm(np.diff(seed, axis=0), axis=1).sum() + 1e-9


@every_planner
def test_a_post_that_pushes_neighbouring_links_apart(planner):
    elbow = Posture(empty_cell(), JOINTS, HOME).pose("lbr_link_4")[0, :3, 3]
    detour(empty_cell().with_object("post", mp.Cylinder(2, 0.02), (elbow[0] + 0.17, 0, 1)), request(planner))


@every_planner
@pytest.mark.parametrize("setting", ["margin", "clearance"])
def test_ends_closer_to_an_obstacle_than_the_margin(planner, setting):
    scene = post_cell()
    for name, end in (("pick", RIGHT), ("place", LEFT)):
        scene = scene.with_object(name, mp.Box(0.2, 0.2, 0.02), tool_pose(end) @ mp.pose((0, 0, 0.02)))
        assert least_distance(scene, JOINTS, end, world_only=True) == pytest.approx(0.01, abs=3e-3)
    assert solved(scene, request(planner), **{setting: 0.05}).planner == planner or planner == "auto"


@every_planner
def test_each_arm_then_both_with_the_idle_one_in_the_way(planner, baxter):
    scene, rng = mp.Scene(baxter, neutral(baxter) | {"right_s0": 1.1}), np.random.default_rng(0)
    left = baxter.groups["left_arm"].joints
    start = np.array([scene.positions[name] for name in left])
    goal = np.add(start, [-1.6, 0.6, 0, 0, 0, 0, 0])
    assert line_is_blocked(scene, start, goal, left)
    for group, changes in (
        ("left_arm", named(goal, left)),
        ("right_arm", {"right_s0": -0.5}),
        ("both_arms", {"left_s0": 0.3, "right_s0": 0.8, "right_s1": -1.0}),
    ):
        shuffled = [str(name) for name in rng.permutation(baxter.groups[group].joints)]
        wanted = mp.joint_goal({name: changes.get(name, scene.positions[name]) for name in shuffled})
        trajectory = solved(scene, request(planner, wanted, group)).trajectory
        scene = scene.with_positions(named(trajectory.positions[-1], trajectory.joints))


@every_planner
def test_a_pose_for_each_hand(planner, baxter):
    scene, group = mp.Scene(baxter, neutral(baxter)), baxter.groups["both_arms"]
    there = scene.with_positions({"left_s0": -0.7, "left_e1": 1.4, "right_s0": 0.5, "right_w0": 1.0})
    posture = Posture(there, [], np.empty((1, 0)))
    goal = sum((mp.pose_goal(tip, posture.pose(tip)[0]) for tip in group.tips), ())
    assert len(goal) == 4
    solved(scene.with_object("ball", mp.Sphere(0.05), (0.9, 0.55, 0.15)), request(planner, goal, "both_arms"))


@every_general_planner
@pytest.mark.parametrize(("start", "goal", "end"), [(7.0, 0.8, 0.8 + 2 * np.pi), (3.1, -3.1, 2 * np.pi - 3.1)])
def test_a_continuous_joint_takes_the_short_way_from_where_it_is(planner, start, goal, end):
    turns = solved(mp.Scene(turntable(), {"turn": start}), request(planner, mp.joint_goal({"turn": goal})))
    assert turns.trajectory.positions[[0, -1], 0] == pytest.approx([start, end])


def holding(scene, name, shape, offset, touch_links=None):
    at = scene.frame_pose("lbr_link_7") @ mp.pose(offset)
    return scene.with_object(name, shape, at).attaching(name, "lbr_link_7", touch_links)


@every_planner
def test_a_held_rod_where_only_the_bare_arm_fits(planner):
    bare = empty_cell().with_object("fence", mp.Box(0.3, 0.05, 0.3), (HAND[0], 0, 0.15))
    rod = "rod", mp.Cylinder(0.3, 0.01), (0, 0, 0.17)
    assert not line_is_blocked(bare)
    detour(holding(bare, *rod), request(planner))
    refused(holding(bare, *rod, []), request(planner), ErrorCode.START_STATE_IN_COLLISION, "rod", "lbr_link_7")
    dropped = holding(bare, *rod).detaching("rod")
    refused(dropped, request(planner), ErrorCode.START_STATE_IN_COLLISION, "rod")
    solved(dropped, request(planner, mp.joint_goal(named(RIGHT - np.eye(7)[0])), start=named(LEFT)))


@every_planner
def test_a_camera_on_the_wrist_clears_the_robot_itself(planner):
    start = np.array([0, 0.3, 0, -1.7, 0, 1.15, -2.0])
    goal = start + 4 * np.eye(7)[6]
    scene = holding(empty_cell(start), "camera", mp.Box(0.4, 0.04, 0.04), (0.26, 0, 0.02))
    assert line_is_blocked(scene, start, goal)
    solved(scene, request(planner, mp.joint_goal(named(goal))))


@every_planner
def test_an_object_is_replaced_moved_and_removed_under_one_name(planner):
    def cube(half):
        vertices, faces = cube_mesh(half)
        mesh = {"vertices": vertices.tolist(), "triangles": faces.tolist()}
        return {"meshes": [mesh], "pose": {"position": list(HAND - [0, 0, 0.1])}}

    scene, blocked = empty_cell(), []
    for change in (
        cube(0.02),
        cube(0.15),
        {"operation": 3, "pose": {"position": [2, 0, 0]}},
        cube(0.15),
        {"operation": 1},
    ):
        scene = mp.apply_scene(scene, {"is_diff": True, "world": {"collision_objects": [{"id": "cube", **change}]}})
        blocked.append(solved(scene, request(planner)).trajectory.length > 2.001)
    assert blocked == [False, True, False, True, False]


@every_planner
def test_a_pose_far_out_of_reach_is_refused_without_a_search(planner):
    asked = request(planner, mp.pose_goal(TOOL, mp.pose((5, 0, 0))))
    assert "search" not in refused(empty_cell(), asked, ErrorCode.NO_IK_SOLUTION, TOOL, "out of reach").stages


@every_planner
def test_a_walled_off_goal_fails_when_the_time_is_up(planner):
    scene = empty_cell().with_object("wall", mp.Box(9, 0.01, 9), (4.8, 0, 0))
    locked = [mp.JointConstraint(name, value, 0.1, 0.1) for name, value in named(HOME).items() if name != "lbr_A1"]
    response = mp.plan(scene, request(planner, path_constraints=locked, time=0.2))
    assert response.code in (ErrorCode.TIMED_OUT, ErrorCode.PLANNING_FAILED), response.message


@every_planner
def test_a_goal_a_millimetre_inside_a_box_names_the_link_and_the_object(planner):
    scene = empty_cell().with_object("crate", mp.Box(0.2, 0.2, 0.2), tool_pose(LEFT) @ mp.pose((0, 0, 0.15)))
    sunk = 0.149 - least_distance(scene, JOINTS, LEFT, world_only=True)
    scene = scene.with_object_moved("crate", tool_pose(LEFT) @ mp.pose((0, 0, sunk)))
    link, crate, _ = contact(scene, JOINTS, LEFT)
    assert refused(scene, request(planner), ErrorCode.GOAL_IN_COLLISION, link, crate).contact == (link, crate)


@every_general_planner
def test_an_unseen_six_joint_arm_needs_only_its_description(planner):
    bar, axes = collision('<cylinder radius="0.03" length="0.17"/>', "0 0 0.1"), ["0 0 1", "0 1 0", "0 1 0"] * 2
    robot = chain_robot(*((f"j{i}", "revolute", axis, "0 0 0.2", (-2, 2), bar) for i, axis in enumerate(axes)))
    joints, start, goal = robot.groups["arm"].joints, [-1, 1, 0.5, 0, 0, 0], [1, 1, 0.5, 0, 0, 0]
    scene = mp.Scene(robot, named(start, joints)).with_object("post", mp.Box(0.1, 0.1, 1), (0.6, 0, 0.3))
    assert line_is_blocked(scene, start, goal, joints)
    solved(scene, request(planner, mp.joint_goal(named(goal, joints))))


def test_a_python_planner_is_found_through_its_entry_point(tmp_path, monkeypatch):
    (tmp_path / "overhead.py").write_text(
        "import numpy as np\n"
        "def plan(problem):\n"
        "    yield np.array([problem.start, problem.goals[0]])\n"
        "    yield np.array([problem.start, np.zeros(7), problem.goals[0]])\n"
    )
    (record := tmp_path / "overhead-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: overhead\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[mgmp_planner.planners]\noverhead = overhead:plan\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(registry, "_installed", registry._installed.__wrapped__)
    assert detour(post_cell(), request("overhead")).planner == "overhead"


@every_planner
def test_only_the_second_of_two_pose_goals_is_reachable(planner):
    far, near = mp.pose_goal(TOOL, mp.pose((0, 0, 1.5))), mp.pose_goal(TOOL, tool_pose(LEFT))
    solved(post_cell(), request(planner, far, alternatives=[near]))
