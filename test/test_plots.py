"""`mgmp plot`, judged by the numbers in its figures."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
import yaml
from hypothesis import given
from hypothesis import strategies as st
from oracle import controller_curve
from PIL import Image

import mgmp_planner as mp
from mgmp_planner.cli import main
from mgmp_planner.episode import Episode
from mgmp_planner.plots import figure, save_figure
from mgmp_planner.surfaces import OBSTACLE, PATH, surface

EXAMPLES = Path(__file__).parents[1] / "examples"
KUKA = f"--robot kuka --scene {EXAMPLES}/kuka_scene.yaml --request {EXAMPLES}/kuka_request.yaml"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def planned(scene, request):
    progress = []
    response = mp.plan(scene, request, watcher=progress.append)
    assert response, response.message
    return Episode(response.start, request.group, response.trajectory, progress, response.message)


def round_a_ball(name="ball"):
    scene = mp.Scene(mp.load_robot(EXAMPLES / "maze.urdf"), {"x": 2, "y": 2})
    scene = scene.with_object(name, mp.Sphere(0.2), (2.3, 2.25, 0))
    return planned(scene, mp.Request("arm", mp.joint_goal({"x": 2.6, "y": 2.6}), planner="chomp"))


def test_joints_are_drawn_as_the_controller_moves_them_and_against_their_limits(kuka):
    message = yaml.safe_load((EXAMPLES / "kuka_request.yaml").read_text())
    episode = planned(*mp.read_request(mp.load_scene(kuka, EXAMPLES / "kuka_scene.yaml"), message))
    axes, curve = figure(episode, ["joints"]).axes, controller_curve(episode.trajectory.times, episode.trajectory.knots)
    joint = kuka.joints["lbr_A2"]
    for derivative, limit in enumerate((joint.upper, joint.velocity, joint.acceleration)):
        (times, values), (_, shares) = (part.lines[1].get_data() for part in axes[2 * derivative :][:2])
        assert values == pytest.approx(curve(times, derivative)[:, 1], abs=1e-6)
        assert shares == pytest.approx(values / limit)


def test_clearance_is_the_distance_between_the_surfaces():
    episode = round_a_ball()
    times, millimetres = figure(episode, ["clearance"]).axes[0].lines[0].get_data()
    apart = np.linalg.norm(episode.trajectory.at(times) - (2.3, 2.25), axis=1) - 0.21
    assert millimetres == pytest.approx(1000 * apart, abs=0.05)


def test_cost_and_routes_follow_the_planner():
    episode = round_a_ball()
    cost, routes = figure(episode, ["cost", "routes"]).axes
    assert list(cost.lines[1].get_ydata()) == [entry.costs[0] for entry in episode.progress]
    (motion,) = next(lines for lines in routes.collections if lines.get_label() == "motion").get_segments()
    assert motion == pytest.approx(episode.trajectory.at(np.linspace(0, episode.trajectory.duration, len(motion))))


def test_names_stay_text():
    name = r"$\frac{$ <script>"
    save_figure("a.svg", replace(round_a_ball(name), caption=name), ["clearance"])
    assert "<script>" not in Path("a.svg").read_text()


def test_a_saved_motion_is_pictured_with_its_scene():
    assert main(f"plan {KUKA} --export a.csv".split()) == 0
    assert main(f"plot motion {KUKA} --trajectory a.csv --out a.png".split()) == 0
    red, green, blue = np.moveaxis(np.array(Image.open("a.png").convert("RGB"), int), 2, 0)
    assert ((red == PATH[0]) & (green == PATH[1]) & (blue == PATH[2])).sum() > 100
    assert ((red > 120) & (np.abs(green * OBSTACLE[0] / OBSTACLE[1] - red) < 4) & (blue < 0.7 * red)).mean() > 0.05


def test_no_plan_is_status_1_and_no_picture(capsys):
    assert main(["plot", "joints", "--robot", "kuka", "--pose", "3", "0", "0", "--out", "a.png"]) == 1
    assert "out of reach" in capsys.readouterr().err
    assert not Path("a.png").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("joints --goal home --out a.doc", ".png"),
        ("cost --goal home --out a.png", "no iterations"),
        ("cost --trajectory a.csv --out a.png", "holds no costs"),
        ("joints --trajectory a.csv --velocity-scaling 0.5 --out a.png", "--velocity-scaling does not apply"),
        ("joints --trajectory absent.csv --out a.png", "absent.csv"),
        ("joints --goal home --attempts 0 --out a.png", "at least 1"),
    ],
)
def test_unusable_input_is_status_2_with_the_cause(line, cause, capsys):
    assert main(["plot", *line.split(), "--robot", "kuka"]) == 2
    assert cause in capsys.readouterr().err


@given(st.sampled_from([mp.Box, mp.Sphere, mp.Cylinder, mp.Cone]), st.lists(st.floats(0.05, 2), min_size=3, max_size=3))
def test_a_shape_is_drawn_where_the_planner_has_it(kuka, kind, sizes):
    shape = mp.Placed(kind(*sizes[: len(kind.__dataclass_fields__)]), mp.pose_from_rpy(sizes, sizes))
    vertices, faces, _ = surface([shape], OBSTACLE)
    assert mp.Scene(kuka).with_object("it", shape).field(vertices).distance == pytest.approx(0, abs=1e-5)
    assert trimesh.Trimesh(vertices, faces).volume > 0
