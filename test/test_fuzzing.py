"""Damaged input gives an InputError or an ordinary response. Set MGMP_FUZZ to a large number for a long run."""

import json
import os

import numpy as np
import pytest
import trimesh
import yaml
from planner_cases import GENERAL, cube_mesh, empty_cell, request
from random_problems import made_up_robot
from sample_inputs import NEW_FORMAT, OLD_FORMAT, garbled, octomap_diff, octree, spoil, whole_request, whole_scene

import mgmp_planner as mp
from mgmp_planner.answer import Overrides, answer
from mgmp_planner.robot.load import parse_robot

ROUNDS = int(os.environ.get("MGMP_FUZZ", 150))
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:mgmp_planner")


def survives(attempt):
    """Some of the damaged inputs must be refused, and none may raise anything else."""
    refusals, faults = 0, {}
    for seed in range(ROUNDS):
        try:
            outcome = attempt(np.random.default_rng(seed))
            assert getattr(outcome, "code", None) != mp.ErrorCode.CRASH, outcome.message
        except mp.InputError:
            refusals += 1
        except Exception as error:
            faults.setdefault(repr(error)[:120], seed)
    assert not faults, "\n".join(f"seed {seed}: {fault}" for fault, seed in faults.items())
    assert refusals


def briefly(scene):
    return mp.plan(scene, request("rrt_connect", time=0.01))


@pytest.mark.parametrize("part", [0, 1], ids=["scene", "request"])
def test_messages(kuka, part):
    def attempt(rng):
        messages = whole_scene(), whole_request()
        messages[0]["allowed_collision_matrix"] = {
            "entry_names": ["cup", "table"],
            "entry_values": [{"enabled": [False, True]}, {"enabled": [True, False]}],
            "default_entry_names": [*kuka.links],
            "default_entry_values": [True] * len(kuka.links),
        }
        if rng.random() < 0.7:
            messages[0]["is_diff"], messages[0]["allowed_collision_matrix"] = True, {}
        for _ in range(rng.integers(1, 3)):
            spoil(rng, messages[part])
        overrides = Overrides(str(rng.choice([*GENERAL, "cartesian"])), 0.03)
        response = answer(empty_cell(), messages[1], mp.Settings(), messages[0], overrides)
        json.dumps(mp.response_message(response), allow_nan=False)
        return response

    survives(attempt)


@pytest.mark.parametrize("binary", [False, True])
def test_octomaps(binary):
    data = octree({(-12, 8, 2, 2), (3, -20, 5, 1), (64, 0, 0, 32)}, binary)
    survives(lambda rng: briefly(mp.apply_scene(empty_cell(), octomap_diff(garbled(rng, data), binary))))


FILES = {
    "new.scene": NEW_FORMAT,
    "old.scene": OLD_FORMAT,
    "scene.yaml": yaml.safe_dump(whole_scene(), default_flow_style=None),
    "scene.json": json.dumps(whole_scene()),
}


@pytest.mark.parametrize("name", FILES)
def test_scene_files(tmp_path, kuka, name):
    def attempt(rng):
        (tmp_path / name).write_bytes(garbled(rng, FILES[name].encode()))
        return briefly(mp.load_scene(kuka, tmp_path / name))

    survives(attempt)


@pytest.mark.parametrize("suffix", ["stl", "obj", "dae", "ply"])
def test_mesh_files(tmp_path, monkeypatch, suffix):
    trimesh.Trimesh(*cube_mesh()).export(path := tmp_path / f"cube.{suffix}")
    content = path.read_bytes()
    monkeypatch.setenv("MGMP_CACHE_DIR", str(tmp_path))

    def attempt(rng):
        path.write_bytes(garbled(rng, content))
        return mp.read_mesh(path)

    survives(attempt)


@pytest.mark.parametrize("part", [0, 1, 2], ids=["urdf", "srdf", "limits"])
def test_robot_descriptions(tmp_path, monkeypatch, part):
    mp.warm_up(made_up_robot(1), ["rrt_connect"])
    monkeypatch.setenv("MGMP_CACHE_DIR", str(tmp_path))
    srdf = (
        '<robot><virtual_joint name="v" type="planar" parent_frame="odom" child_link="l0"/>'
        '<group name="arm"><group name="chain"/></group>'
        '<group name="chain"><chain base_link="l0" tip_link="l3"/></group>'
        '<group_state name="up" group="arm"><joint name="j1" value="0.5"/></group_state>'
        + "".join(f'<disable_collisions link1="l{i}" link2="l{i + 1}"/>' for i in range(7))
        + "</robot>"
    )

    def attempt(rng):
        texts = [made_up_robot(1).urdf, srdf]
        rates = {"has_velocity_limits": True, "max_velocity": 1, "max_acceleration": 2, "max_jerk": 9}
        limits = {"joint_limits": {"j1": rates | {"min_position": -1, "max_position": 1}}}
        if part == 2:
            spoil(rng, limits)
        else:
            words = texts[part].split('"')
            values = ["", "0", "0 0 0", "nan", "inf", "-1", "1e30", "1e-30", "1e30 0 0", "nan 0 0", "1 1", *words[1::2]]
            words[2 * rng.integers(len(words) // 2) + 1] = values[rng.integers(rng.choice([11, len(values)]))]
            texts[part] = '"'.join(words)
        scene = mp.Scene(parse_robot(*texts, limits))
        return mp.plan(scene, request("rrt_connect", mp.joint_goal({"j1": 0.1}), time=0.01))

    survives(attempt)
