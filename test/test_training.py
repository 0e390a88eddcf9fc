"""Training at toy sizes, on the maze's point robot."""

import errno
import json
from pathlib import Path

import numpy as np
import pytest
import torch
from oracle import Posture, assert_sound
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore
from safetensors.numpy import save_file

import mgmp_planner as mp
from mgmp_planner.bench.tasks.worlds import maze_robot
from mgmp_planner.cli import main
from mgmp_planner.geometry.poses import inverse
from mgmp_planner.parallel import Workers
from mgmp_planner.prior import descent, report, training, transformer
from mgmp_planner.prior.bundled import BUNDLED
from mgmp_planner.prior.data import Source
from mgmp_planner.prior.demonstrations import read_demonstrations
from mgmp_planner.prior.library import BUNDLED_FOLDER
from mgmp_planner.prior.losses import key_positions
from mgmp_planner.prior.model import Prior
from mgmp_planner.prior.recipe import Recipe
from mgmp_planner.prior.views import Observer, View
from mgmp_planner.problem_files import save_problem
from mgmp_planner.robot.point import SRDF

TOY = Recipe(routes=200, steps=12, codes=32, width=16)
MAZE = BUNDLED_FOLDER / "maze.safetensors"


@pytest.fixture(autouse=True)
def _small(monkeypatch):
    monkeypatch.setattr(report, "PROBLEMS", 8)
    torch.set_num_threads(1)


def trained(folder, workers=1, recipe=TOY):
    return training.train_prior(BUNDLED["maze"]()[:2], folder, recipe, Workers(workers))


def test_a_killed_run_resumes_to_the_same_prior_however_the_work_was_split(tmp_path, monkeypatch):
    whole, step = trained(tmp_path / "whole"), descent.Descent._step

    def killed(self, *arguments):
        if self.checkpoint.stem == "transformer" and len(self.losses) == 7:
            raise KeyboardInterrupt
        step(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(descent, "CHECKPOINT_SECONDS", -1)
        patch.setattr(descent.Descent, "_step", killed)
        trained(tmp_path / "broken", workers=2)
    monkeypatch.setattr(training, "make_shard", lambda _: pytest.fail("the data was made again"))
    resumed = trained(tmp_path / "broken")
    assert all(np.array_equal(resumed.arrays[name], value) for name, value in whole.arrays.items())
    assert (tmp_path / "broken" / "losses.png").stat().st_size
    with pytest.raises(mp.InputError, match="a run with other steps"):
        trained(tmp_path / "broken", recipe=Recipe(200, 13, 0, 32, 16))


def test_numpy_runs_the_networks_as_torch_does(kuka):
    prior, source = Prior.load(BUNDLED_FOLDER / "kuka.safetensors"), Source(mp.Scene(kuka), "arm")
    view = Observer(mp.Space(source.draw(0).scene, "arm"), source.limbs, prior.lens).views(np.zeros(7), np.ones(7))
    tokens = np.random.default_rng(0).integers(-1, 512, (1, 12))
    layers = descent.TorchLayers({name: torch.tensor(value) for name, value in prior.net.weights.items()})
    results = []
    for net, convert in ((prior.net, np.asarray), (layers, torch.tensor)):
        tables, context = transformer.code_tables(net), transformer.read_view(net, View(*map(convert, view)))
        results.append(
            np.asarray(transformer.logits(tables, transformer.read_tokens(net, tables, context, convert(tokens))[0]))
        )
    assert np.abs(results[0] - results[1]).max() < 1e-2


def test_the_forward_kinematics_loss_follows_the_real_arm(baxter):
    scene, states = mp.Scene(baxter), np.random.default_rng(0).uniform(-1, 1, (5, 7))
    (limb,) = Source(scene, "right_arm").limbs
    placed = key_positions(limb.kinematics, torch.tensor(limb.own(states), dtype=torch.float32)).cpu().numpy()
    wrists = Posture(scene, baxter.groups["right_arm"].joints, states).pose("right_lower_forearm")[:, :3, 3]
    to_root = inverse(limb.from_root)
    assert np.abs(placed[:, 1] @ to_root[:3, :3].T + to_root[:3, 3] - wrists).max() < 1e-4


def arch(start, goal):
    """The style to learn: every motion bulges a metre towards +y, though nothing is in the way."""
    shares = np.linspace(0, 1, 30)[:, None]
    return start + (goal - start) * shares + np.sin(np.pi * shares) * [0, 1]


def ends(rng):
    return rng.uniform([0.5, 1], [1.5, 3]), rng.uniform([3.5, 1], [4.5, 3])


def robot_options(folder):
    (folder / "maze.urdf").write_text(maze_robot().urdf)
    (folder / "maze.srdf").write_text(SRDF)
    return ["--urdf", str(folder / "maze.urdf"), "--srdf", str(folder / "maze.srdf"), "--workers", "1"]


def test_plans_keep_the_style_of_demonstrations(tmp_path):
    rng, shown, out = np.random.default_rng(0), tmp_path / "shown", tmp_path / "arches.safetensors"
    shown.mkdir()
    for index in range(200):
        points = [{"positions": q} for q in arch(*ends(rng))[:, ::-1].tolist()]
        (shown / f"{index}.json").write_text(json.dumps({"joint_names": ["y", "x"], "points": points}))
    sizes = ["--routes", "1000", "--steps", "100", "--width", "16", "--codes", "32"]
    assert main(["train", *robot_options(tmp_path), "--demonstrations", str(shown), "--out", str(out), *sizes]) == 0
    for planner in ("mgmp", "auto") * 4:
        start, goal = (dict(zip("xy", q, strict=True)) for q in ends(rng))
        scene, asked = mp.Scene(maze_robot(), start), mp.Request("point", mp.joint_goal(goal), planner=planner, time=30)
        assert_sound(scene, asked, response := mp.plan(scene, asked, mp.Settings(priors=str(out))))
        middle = np.interp((start["x"] + goal["x"]) / 2, *response.trajectory.positions.T)
        assert middle - (start["y"] + goal["y"]) / 2 == pytest.approx(1.0, abs=0.3)


def test_a_prior_is_specialised_to_a_scene(tmp_path, capsys):
    scene = mp.Scene(maze_robot()).with_object("wall", mp.Box(0.3, 3, 1), (2.5, 2.5, 0))
    save_problem(tmp_path, scene, mp.Request("point", mp.joint_goal({"x": 1})), mp.Settings())
    words = ["train", *robot_options(tmp_path), "--scene", str(tmp_path / "scene.yaml"), "--base", str(MAZE)]
    assert main([*words, "--routes", "100", "--steps", "3", "--out", str(tmp_path / "own.safetensors")]) == 0
    assert "held-out" in capsys.readouterr().out
    assert Prior.load(tmp_path / "own.safetensors").notes["base"] == Prior.load(MAZE).notes


@pytest.mark.parametrize("kind", ["trajectories", "joint states"])
def test_a_bag_gives_one_demonstration_for_each_motion(tmp_path, kind):
    store, routes = get_typestore(Stores.ROS2_JAZZY), [arch(np.array([1, 1]), np.array([4, 2]))]
    routes.append(routes[0][::-1].copy())
    make, none = store.types, np.empty(0)
    header = make["std_msgs/msg/Header"](make["builtin_interfaces/msg/Time"](0, 0), "")
    if kind == "trajectories":
        point, zero = make["trajectory_msgs/msg/JointTrajectoryPoint"], make["builtin_interfaces/msg/Duration"](0, 0)
        points = [[point(q, none, none, none, zero) for q in route] for route in routes]
        messages = [make["trajectory_msgs/msg/JointTrajectory"](header, ["x", "y"], own) for own in points]
    else:
        states = [q for route in routes for q in (*[route[0]] * 20, *route, *[route[-1]] * 20)]
        messages = [make["sensor_msgs/msg/JointState"](header, ["x", "y"], q, none, none) for q in states]
    with Writer(tmp_path / "bag", version=9) as bag:
        topic = bag.add_connection("/recorded", messages[0].__msgtype__, typestore=store)
        for index, message in enumerate(messages):
            bag.write(topic, index * 50_000_000, store.serialize_cdr(message, message.__msgtype__))
    shown = read_demonstrations(tmp_path / "bag", mp.Scene(maze_robot()), "point").shown
    assert shown[:, [0, -1]] == pytest.approx(np.array(routes)[:, [0, -1]])
    assert shown[..., 1].max() == pytest.approx(routes[0][:, 1].max(), abs=0.02)


def rewritten(path, version=1, **arrays):
    header = {"mgmp_planner": json.dumps({"kind": "prior", "version": version, "notes": {}})}
    save_file(Prior.load(MAZE).arrays | arrays, path, header)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda path: path.write_bytes(MAZE.read_bytes()[:-9]), "cut short"),
        (lambda path: save_file({"weight": np.zeros(3)}, path), "not a prior"),
        (lambda path: torch.save({}, path), "not a prior"),
        (lambda path: rewritten(path, version=2), "format 2"),
        (lambda path: rewritten(path, positions=np.zeros((3, 3))), "damaged, at positions"),
        (lambda path: rewritten(path, **{"lens.reach": np.array([np.nan])}), "damaged, at lens.reach"),
        (lambda path: None, "cannot read"),
    ],
)
def test_a_bad_prior_is_refused_by_name(tmp_path, spoil, words):
    spoil(path := tmp_path / "mine.safetensors")
    asked = mp.Request("point", mp.joint_goal({"x": 1}), planner="mgmp")
    with pytest.raises(mp.InputError, match=words) as caught:
        mp.plan(mp.Scene(maze_robot()), asked, mp.Settings(priors=str(path)))
    assert "mine.safetensors" in str(caught.value)


def test_a_full_disk_leaves_the_earlier_prior(tmp_path, monkeypatch):
    (prior := Prior.load(MAZE)).save(path := tmp_path / "mine.safetensors")
    write = Path.write_bytes

    def half(self, content):
        write(self, content[:1000])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(mp.InputError, match="No space"):
        prior.untrained().save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert Prior.load(path).notes == prior.notes
