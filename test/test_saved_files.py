"""Problems and trajectories come back from their files as they went in."""

import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import assert_sound
from random_problems import random_problem, random_state

import mgmp_planner as mp
from mgmp_planner.cli import main
from mgmp_planner.files import read_mapping
from mgmp_planner.messages.problem import scene_message
from mgmp_planner.problem_files import save_problem
from mgmp_planner.trajectory_files import load_route, load_trajectory, save_trajectory


def trajectory_of(joints):
    knots = np.random.default_rng(0).normal(size=(3, 3, len(joints)))
    return mp.Trajectory(tuple(joints), np.array([0, 123456789, 2000000001]), knots)


@pytest.mark.parametrize("suffix", ["yaml", "json", "csv"])
def test_a_trajectory_survives_each_format(tmp_path, suffix):
    trajectory, path = trajectory_of(["no", "1e3", 'é, "b"']), tmp_path / f"motion.{suffix}"
    save_trajectory(path, trajectory)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    loaded = load_trajectory(path)
    assert loaded.joints == trajectory.joints
    assert np.array_equal(loaded.nanoseconds, trajectory.nanoseconds)
    assert np.array_equal(loaded.knots, trajectory.knots)


def test_no_name_begins_a_spreadsheet_formula(tmp_path):
    save_trajectory(tmp_path / "a.csv", trajectory_of(["=1+1", "@SUM(A1)", "-2", "a,=3", "b\n=4"]))
    with (tmp_path / "a.csv").open(newline="") as file:
        header = next(csv.reader(file))
    assert len(header) == 16
    assert all(cell[0].isalpha() for cell in header)


def test_positions_alone_are_a_route_but_no_trajectory(tmp_path):
    (path := tmp_path / "a.yaml").write_text(
        "joint_trajectory: {joint_names: [a], points: [{positions: [1e-3]}]}\n---\n"
    )
    assert load_route(path).waypoints.tolist() == [[0.001]]
    with pytest.raises(mp.InputError, match="needs a velocity"):
        load_trajectory(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{"trajectory": {"joint_trajectory": {"points": []}}}', "no trajectory points"),
        ("a.json", '{"format_version": 99}', "newer"),
        ("a.csv", "", "columns"),
        ("a.csv", "time,position a\n0\n", "row 2"),
        ("a.csv", "time,position a\n0,x\n", "finite number"),
        ("a.csv", "time,position a,velocity a,acceleration a\n1,0,0,0\n1,0,0,0\n", "increasing"),
    ],
)
def test_a_bad_trajectory_file_is_refused_by_name(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(mp.InputError, match=f"{name}.*{cause}"):
        load_trajectory(tmp_path / name)


@pytest.mark.parametrize("seed", range(2, 10))
def test_a_saved_problem_is_the_same_problem(tmp_path, seed):
    drawn = (random_problem(100 * seed + i, "rrt_connect", [("baxter", "left_arm")]) for i in range(100))
    scene, request = next(pair for pair in drawn if not pair[0].base[:3, 3].any())  # no message moves a fixed base
    scene = scene.allowing("left_wrist", "thing 0").allowing("left_wrist", "left_lower_elbow", False)
    save_problem(tmp_path, scene, request, mp.Settings())
    loaded, asked = mp.read_request(
        mp.load_scene(scene.robot, tmp_path / "scene.yaml"), read_mapping(tmp_path / "request.yaml")
    )
    spaces = mp.Space(scene.with_positions(request.start), "left_arm"), mp.Space(loaded, "left_arm")
    states = [random_state(np.random.default_rng(i), spaces[0]) for i in range(50)]
    assert spaces[1].clearance(states)[0] == pytest.approx(spaces[0].clearance(states)[0], abs=1e-3)
    assert len(asked.goal) == len(request.goal)
    assert (asked.planner, asked.time, asked.velocity_scaling) == (
        request.planner,
        request.time,
        request.velocity_scaling,
    )
    assert_sound(scene, request, mp.plan(loaded, asked))


@settings(max_examples=30)
@given(st.dictionaries(st.tuples(*[st.integers(-4096, 4095)] * 3), st.integers(0, 3), min_size=1, max_size=30))
def test_an_octomap_keeps_its_cells(kuka, blocks):
    cubes = 0.05 * np.array([[*(8 * np.array(at) + 2**level / 2), 2**level / 2] for at, level in blocks.items()])
    scene = mp.Scene(kuka).with_object("<octomap>", mp.Cells(cubes), (1, 2, 3))
    body = mp.apply_scene(mp.Scene(kuka), scene_message(scene)).objects["<octomap>"]
    assert np.allclose(sorted(body.shapes[0].shape.cubes.round(6).tolist()), sorted(cubes.round(6).tolist()))
    assert body.pose[:3, 3].tolist() == [1, 2, 3]


def test_mgmp_plan_replays_a_saved_problem(tmp_path, kuka):
    scene = mp.Scene(kuka).with_object("crate", mp.Box(0.2, 0.2, 0.2), (0.4, 0, 0.95))
    request = mp.Request("arm", mp.joint_goal(kuka.groups["arm"].states["home"]), planner="rrt_connect")
    chosen = mp.Settings(seed=7, clearance=0.02)
    save_problem(tmp_path, scene, request, chosen)
    files = [word for name in ("scene", "request", "settings") for word in (f"--{name}", f"{tmp_path}/{name}.yaml")]
    assert main(["plan", "--robot", "kuka", *files, "--out", f"{tmp_path}/out.yaml"]) == 0
    assert np.array_equal(
        load_trajectory(tmp_path / "out.yaml").knots, mp.plan(scene, request, chosen).trajectory.knots
    )
