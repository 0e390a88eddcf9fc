"""`mgmp plan`, as a user types it."""

import csv
import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from oracle import Posture, controller_curve, faults
from scipy.spatial.transform import Rotation

import mgmp_planner as mp
from mgmp_planner.cli import main
from mgmp_planner.extras import import_extra
from mgmp_planner.trajectory_files import load_trajectory

EXAMPLES = Path(__file__).parents[1] / "examples"
SCENE, REQUEST = str(EXAMPLES / "kuka_scene.yaml"), str(EXAMPLES / "kuka_request.yaml")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, *more):
    return main(["plan", "--planner", "rrt_connect", *line.split(), *more])


def planned(line, *more):
    assert run(f"--out out.json {line}", *more) == 0
    return load_trajectory("out.json")


def end_pose(robot, trajectory, link):
    return Posture(mp.Scene(robot), trajectory.joints, trajectory.positions[-1]).pose(link)[0]


def test_files_give_a_sound_motion_and_a_summary(kuka, capsys):
    trajectory = planned("--robot kuka", "--scene", SCENE, "--request", REQUEST)
    scene, request = mp.read_request(mp.load_scene(kuka, SCENE), yaml.safe_load(Path(REQUEST).read_text()))
    assert not list(faults(scene, request, trajectory))
    assert "certified" in capsys.readouterr().out


def test_a_named_pose_needs_no_group_or_request(baxter):
    trajectory = planned("--robot baxter --start both_neutral --goal right_home")
    home = baxter.groups["right_arm"].states["right_home"]
    assert dict(zip(trajectory.joints, trajectory.positions[-1], strict=True)) == pytest.approx(home)
    assert trajectory.positions[0, 1] == -0.55


@pytest.mark.parametrize(
    "words",
    [
        ["-0.001", "0.5", "0", "-1.5707963267948966", "0", "1", "0"],
        ["-1e-3,0.5,0,-90deg,0,1,0"],
        ["[-0.001,", "0.5,", "0,", "-90deg,", "0,", "1.,", "0]"],
        ["-1e-3 .5 0 -90deg 0 +1 0"],
        ["home", "lbr_A1=-1e-3", "lbr_A2:=0.5", "lbr_A6=1"],
    ],
)
def test_joint_values_as_people_type_them(words):
    assert planned("--robot kuka --goal", *words).positions[-1] == pytest.approx([-1e-3, 0.5, 0, -math.pi / 2, 0, 1, 0])


@pytest.mark.parametrize("turn", ["", "180deg 0 0.5", "0.9689 0.2474 0 0"])
def test_a_hand_pose(kuka, turn):
    reached = end_pose(kuka, planned(f"--robot kuka --start home --pose 0.5 -0.2 0.4 {turn}"), "lbr_link_ee")
    assert reached[:3, 3] == pytest.approx([0.5, -0.2, 0.4], abs=2e-4)
    if turn:
        assert reached[:3, :3] == pytest.approx(Rotation.from_euler("xyz", [math.pi, 0, 0.5]).as_matrix(), abs=3e-3)


def test_a_pose_for_each_hand_implies_both_arms(baxter):
    trajectory = planned("--robot baxter --pose left_gripper 0.7 0.3 0.2 --pose right_gripper 0.7 -0.3 0.4")
    assert end_pose(baxter, trajectory, "left_gripper")[:3, 3] == pytest.approx([0.7, 0.3, 0.2], abs=2e-4)
    assert end_pose(baxter, trajectory, "right_gripper")[:3, 3] == pytest.approx([0.7, -0.3, 0.4], abs=2e-4)


def test_a_pose_relative_to_an_object(kuka):
    trajectory = planned("--robot kuka --pose 0 0 0.4 --frame crate --scene", SCENE)
    assert end_pose(kuka, trajectory, "lbr_link_ee")[:3, 3] == pytest.approx([0.6, 0, 0.64], abs=2e-4)


def test_flags_override_only_their_part_of_a_request():
    trajectory = planned("--robot kuka --start lbr_A7=1 --goal home --velocity-scaling 0.1 --request", REQUEST)
    assert trajectory.positions[0] == pytest.approx([-0.9, 0.85, 0, -1.4, 0, 0.9, 1])
    assert trajectory.positions[-1, 3] == pytest.approx(-math.pi / 2)
    assert np.abs(trajectory.velocities[:, 0]).max() <= 0.14835


def test_exports_hold_the_response_s_trajectory():
    trajectory = planned("--robot kuka --goal home --export a.yaml --export a.csv")
    saved = json.loads(Path("out.json").read_text())["trajectory"]["joint_trajectory"]
    assert yaml.safe_load(Path("a.yaml").read_text()) == saved
    assert np.array_equal(np.loadtxt("a.csv", delimiter=",", skiprows=1)[:, 1:8], trajectory.positions)


def test_csv_at_a_rate_follows_the_controller_s_curve():
    trajectory = planned("--robot kuka --goal home --export a.csv --rate 100")
    rows = np.array(list(csv.reader(Path("a.csv").read_text().splitlines()))[1:], float)
    assert np.diff(rows[:, 0]) == pytest.approx(0.01)
    curve = controller_curve(trajectory.times, trajectory.knots)
    assert rows[:-1, 1:8] == pytest.approx(curve(rows[:-1, 0]), abs=1e-9)
    assert np.array_equal(rows[-1, 1:], trajectory.knots[-1].ravel())


def test_no_plan_is_status_1_and_exports_nothing(capsys):
    assert run("--robot kuka --pose 3 0 0 --out out.json --export a.csv") == 1
    assert "out of reach" in capsys.readouterr().err
    assert json.loads(Path("out.json").read_text())["error_code"]["val"] == -31
    assert not Path("a.csv").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--goal home", "--robot"),
        ("--robot kuka", "--goal, --pose or --request"),
        ("--robot kuak --goal home", "baxter, kuka"),
        ("--robot kuka --goal hoem", "known: zero, home"),
        ("--robot kuka --goal 1 2 3", "3 values for the 7 joints"),
        ("--robot kuka --goal lbr_A9=1", "unknown joint 'lbr_A9'"),
        ("--robot kuka --goal lbr_A1=nan", "finite"),
        ("--robot kuka --pose 1 2 3 4", "not 4"),
        ("--robot kuka --pose 0.5 0 0.5 1 1 1 1", "unit quaternion"),
        ("--robot kuka --goal home --frame crate", "--pose"),
        ("--robot kuka --goal home --velocity-scaling 0", "above 0"),
        ("--robot baxter --pose 0.5 0 0.5", "--group"),
        ("--robot dual_kuka --goal home", "left_arm, right_arm, both_arms"),
        ("--robot baxter --group both_arms --pose 0.5 0 0.5", "left_gripper"),
        ("--robot kuka --goal home --export a.txt", ".csv"),
        ("--robot kuka --goal home --out a.csv", "--export"),
        ("--robot kuka --goal home --export a.yaml --rate 10", "csv"),
        ("--robot kuka --goal home --scene s.yaml --export s.yaml", "overwrite"),
        ("--robot kuka --goal home --joint-limits l.yaml --out l.yaml", "overwrite"),
    ],
)
def test_unusable_input_is_status_2_with_the_cause(line, cause, capsys):
    assert run(line) == 2
    assert cause in capsys.readouterr().err


def test_help_loads_no_kernels():
    code = "import sys, mgmp_planner.cli as c; [c._parser(n) for n in ('plan',)]; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=EXAMPLES.parent, check=False).returncode == 0


def test_a_missing_extra_is_named_with_its_install_command():
    with pytest.raises(mp.InputError, match=r'needs absent_module.*pip install "\.\[viewer\]"'):
        import_extra("absent_module", "viewer")
