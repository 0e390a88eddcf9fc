import json
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import xacro
from oracle import assert_sound, contact
from planner_cases import AMPLE, JOINTS, LEFT, RIGHT, named, post_cell, request, solved
from random_problems import made_up_robot

import mgmp_planner as mp
from mgmp_planner.bench.tasks.cases import TASKS
from mgmp_planner.bench.tasks.methods import METHODS, Trial
from mgmp_planner.cli import main
from mgmp_planner.kernels import rrt
from mgmp_planner.messages.problem import scene_message
from mgmp_planner.planners.mgmp import fits_for
from mgmp_planner.prior import search
from mgmp_planner.prior.library import best_fit
from mgmp_planner.prior.proposals import Proposer
from mgmp_planner.prior.query import Query
from mgmp_planner.prior.search import Method
from mgmp_planner.prior.views import Observer
from mgmp_planner.problem_files import save_problem, write_response
from mgmp_planner.robot.load import parse_robot
from mgmp_planner.robot.sources import bundled_files
from mgmp_planner.trajectory_files import load_start, load_trajectory, save_trajectory
from mgmp_planner.writing import write_mapping


def forbid(monkeypatch, owner, name):
    mp.warm_up(mp.bundled_robot("kuka"), ["mgmp"])
    monkeypatch.setattr(owner, name, lambda *_: pytest.fail(f"{name} was called"))


@pytest.mark.parametrize("task", TASKS)
def test_it_solves_each_task_with_no_sampler(task, monkeypatch):
    cases = TASKS[task]._replace(each=4).cases(0, 0)
    forbid(monkeypatch, rrt, "search")
    for scene, asked in cases:
        assert solved(scene, replace(asked, planner="mgmp", time=AMPLE)).planner == "mgmp"


def test_training_matters():
    trials = [Trial(case, mp.Settings(), 0.04) for i in range(4) for case in TASKS["kuka"]._replace(each=4).cases(0, i)]
    trained, untrained = (np.array([METHODS[name](t) for t in trials]).T for name in ("one_batch", "untrained"))
    assert trained[3].mean() > untrained[3].mean()  # the share of valid candidates
    assert np.nanmean(trained[2]) < 0.7 * np.nanmean(untrained[2])  # their length


def query_in(scene, asked):
    problem = mp.Problem(scene, asked)
    fit = best_fit(problem.space.arm, "")
    return Query(problem, fit, Observer(problem.space, fit.limbs, fit.prior.lens), problem.goals[0], Method())


def test_a_round_changes_at_most_two_fifths_of_the_tokens_and_only_for_the_better():
    part, rng = query_in(post_cell(), request("mgmp")).whole, np.random.default_rng(0)
    before = part.objective.from_tokens(np.zeros((20, 1, 12), int), np.ones((20, 1, 12)))
    after = before.take(np.arange(20))
    search.search_round(part.objective, part.proposer, after, Method(), rng)
    changed = (after.tokens != before.tokens).mean(axis=(1, 2))
    assert 0 < changed.max() <= 0.4
    assert ((after.costs < before.costs) | after.free)[changed > 0].all()
    assert np.abs(after.routes[:, [0, -1]] - [RIGHT, LEFT]).max() == 0


def test_the_objective_s_gradient_matches_finite_differences():
    objective, rng = query_in(post_cell(), request("mgmp")).whole.objective, np.random.default_rng(1)
    tokens, along = np.zeros((9, 1, 12), int), rng.normal(size=(9, 1, 12, 7))
    middle = rng.normal(0, 0.03, along.shape)
    scored = [objective.scored(tokens, tokens, middle + h * along, np.zeros((9, 48, 7))) for h in (-1e-4, 0, 1e-4)]
    measured, predicted = (scored[2].costs - scored[0].costs) / 2e-4, (scored[1].gradients * along).sum(axis=(1, 2, 3))
    assert np.median(np.abs(measured / predicted - 1)) < 0.05


def blocked_motion():
    motion = solved(post_cell(), request("mgmp")).trajectory
    middle = mp.Space(post_cell(), "arm").pose("lbr_link_6", motion.at(motion.duration / 2))[:3, 3]
    scene = post_cell().with_object("ball", mp.Sphere(0.1), middle)
    assert contact(scene, JOINTS, motion.positions)
    return scene, motion


def test_repair_searches_from_the_motion_s_tokens_and_draws_nothing(monkeypatch):
    (scene, motion), steps = blocked_motion(), []
    forbid(monkeypatch, Proposer, "draw")
    response = mp.repair(scene, motion, watcher=steps.append, time=AMPLE)
    assert_sound(scene, request("mgmp"), response)
    assert "repairing" in response.message
    assert any(step.step == "token_search" and step.changed.any() for step in steps)


def test_repair_keeps_a_route_that_is_still_free():
    motion = blocked_motion()[1]
    response = mp.repair(post_cell(), motion, time=AMPLE)
    assert "needed no repair" in response.message
    assert response.trajectory.length == pytest.approx(motion.length, rel=0.01)
    assert response.trajectory.duration == pytest.approx(motion.duration, rel=0.1)


def test_a_repair_is_no_faster_than_the_old_motion():
    scene, motion = blocked_motion()
    slow, limits = motion.slowed(4), mp.Space(scene, "arm").arm.limits[:2]
    unscaled = {"velocity_scaling": 1.0, "acceleration_scaling": 1.0}
    shares = [
        (np.abs(each.knots[:, 1:]) / limits).max(axis=(0, 2))
        for each in (slow, *(mp.repair(scene, slow, time=AMPLE, **more).trajectory for more in ({}, unscaled)))
    ]
    assert (shares[1] <= shares[0]).all()
    assert (shares[2] > 2 * shares[0]).all()


def test_the_command_keeps_a_saved_response_s_load_and_speed(tmp_path):
    empty = post_cell().with_positions(request("mgmp").start)
    holding = empty.with_object("ball", mp.Sphere(0.02), empty.frame_pose("lbr_link_ee") @ mp.pose((0, 0, 0.03)))
    old = mp.plan(holding.attaching("ball", "lbr_link_ee"), replace(request("auto"), velocity_scaling=0.2))
    write_response(tmp_path / "old.json", old)
    write_mapping(tmp_path / "scene.yaml", {"world": scene_message(empty)["world"]})
    files = {"--scene": "scene.yaml", "--trajectory": "old.json", "--out": "new.json"}
    words = [word for option, name in files.items() for word in (option, str(tmp_path / name))]
    assert main(["repair", "--robot", "kuka", "--time", "30", *words]) == 0
    (held,) = load_start(tmp_path / "new.json")["attached_collision_objects"]
    assert held["object"]["id"] == "ball"
    assert load_trajectory(tmp_path / "new.json").duration > 0.9 * old.trajectory.duration


def test_repair_from_the_command_line(tmp_path, capsys):
    scene, motion = blocked_motion()
    save_problem(tmp_path, scene, request("mgmp"), mp.Settings())
    save_trajectory(tmp_path / "old.csv", motion)
    files = {"--scene": "scene.yaml", "--trajectory": "old.csv", "--out": "new.json"}
    words = [word for option, name in files.items() for word in (option, str(tmp_path / name))]
    assert main(["repair", "--robot", "kuka", "--time", "30", *words]) == 0
    assert "repairing" in capsys.readouterr().out
    assert json.loads((tmp_path / "new.json").read_text())["planner"] == "mgmp"
    assert not contact(scene, JOINTS, load_trajectory(tmp_path / "new.json").positions)


def test_a_prior_serves_other_names_and_a_flipped_axis(kuka):
    srdf = xacro.process_file(bundled_files("kuka").srdf).toxml()
    root = ElementTree.fromstring(kuka.urdf.replace("lbr_A", "joint_a"))
    axis = root.find("joint[@name='joint_a4']/axis")
    axis.set("xyz", " ".join(str(-float(word)) for word in axis.get("xyz").split()))
    twin = parse_robot(ElementTree.tostring(root, "unicode"), srdf.replace("lbr_A", "joint_a"))
    joints, signs = twin.groups["arm"].joints, np.array([1, 1, 1, -1, 1, 1, 1])
    scene = mp.Scene(twin, named(RIGHT * signs, joints), objects=post_cell().objects)
    mirrored = solved(scene, request("mgmp", mp.joint_goal(named(LEFT * signs, joints)))).trajectory
    assert mirrored.length == pytest.approx(solved(post_cell(), request("mgmp")).trajectory.length, rel=0.02)


@pytest.mark.parametrize(("robot", "prior"), [("kuka", "kuka"), ("dual_kuka", "kuka"), ("baxter", "baxter")])
def test_every_bundled_arm_has_a_prior_that_says_how_it_was_made(robot, prior):
    robot = mp.bundled_robot(robot)
    for group in (name for name in robot.groups if "arm" in name):
        (fit,) = fits_for(robot, group, mp.Settings())
        assert fit.path.stem == prior
        assert fit.path.stat().st_size < 10e6
        assert fit.prior.notes["recipe"]["steps"] > 1000


def test_a_group_with_no_prior_is_told_how_to_train_one():
    with pytest.raises(mp.InputError, match="mgmp train --group arm"):
        mp.plan(mp.Scene(made_up_robot(0)), mp.Request("arm", mp.joint_goal({"j1": 0.05}), planner="mgmp"))


def test_planning_does_not_import_torch():
    program = "import sys; from mgmp_planner.cli import main; main(sys.argv[1:]); sys.exit('torch' in sys.modules)"
    words = ["plan", "--robot", "kuka", "--planner", "mgmp", "--goal", "lbr_A1=1"]
    assert subprocess.run([sys.executable, "-c", program, *words], check=False).returncode == 0
