"""Our verdict on random states, scenes, diffs and constraints, against real MoveIt's."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import moveit_judge
import numpy as np
import pytest
from moveit_stack import installed, needs
from random_messages import frame_names, random_constraints, random_diff
from random_problems import random_state

import mgmp_planner as mp
from mgmp_planner.messages.problem import scene_message
from mgmp_planner.messages.request import read_constraints
from mgmp_planner.problem.constraints import ConstraintSet
from mgmp_planner.robot.sources import bundled_files
from mgmp_planner.ros.convert import filled

pytestmark = needs("moveit_py")
GROUPS = {"kuka": "arm", "dual_kuka": "both_arms", "baxter": "left_arm", "panda": "panda_arm"}
SCENES = int(os.environ.get("MGMP_TEST_SCENES", "10"))
DIFFS, STATES = 10, 30


def robot_files(name):
    if name != "panda":
        return bundled_files(name)[:3]
    if not installed("moveit_resources_panda_moveit_config"):
        pytest.skip("needs MoveIt's Panda")
    from ament_index_python import get_package_share_directory

    config = Path(get_package_share_directory("moveit_resources_panda_moveit_config"), "config")
    return config / "panda.urdf.xacro", config / "panda.srdf", config / "joint_limits.yaml"


class Twins:
    """One scene in MoveIt and one of ours, which get the same messages."""

    def __init__(self, pool, robot, group):
        self._pool, self.robot, self.group = pool, robot, group
        self._empty = self.ask(moveit_judge.whole_scene)

    def ask(self, function, *arguments):
        return self._pool.submit(function, *arguments).result(120)

    def reset(self):
        for _ in range(2):  # MoveIt's monitor keeps the old objects until it publishes, or gets another whole scene
            assert self.ask(moveit_judge.apply, self._empty)
        kept = self.ask(moveit_judge.whole_scene)  # MoveIt never forgets a fixed frame
        self.scene = mp.apply_scene(mp.Scene(self.robot), kept)

    def apply(self, diff):
        from moveit_msgs.msg import PlanningScene

        message = filled(PlanningScene(is_diff=True), diff)
        message.robot_state.is_diff = True
        assert self.ask(moveit_judge.apply, message)
        self.scene = mp.apply_scene(self.scene, message)

    def histories(self):
        """After each random diff: a generator, and the words that name the case."""
        for seed in range(SCENES):
            rng, kinds = np.random.default_rng(seed), []
            self.reset()
            for _ in range(DIFFS):
                kind, diff = random_diff(rng, self.scene, self.group)
                kinds.append(kind)
                self.apply(diff)
                yield np.random.default_rng([seed, len(kinds)]), f"scene {seed} after {', '.join(kinds)}"


@pytest.fixture(scope="module", params=GROUPS)
def twins(request, isolated):
    files = robot_files(request.param)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), moveit_judge.start, (files,)) as pool:
        yield Twins(pool, mp.load_robot(*files), GROUPS[request.param])
        pool.submit(os._exit, 0)


def test_moveit_reads_the_same_groups_and_accepts_every_named_pose(twins):
    twins.reset()
    groups = twins.ask(moveit_judge.groups)
    assert {name: tuple(joints) for name, joints in groups.items()} == {
        name: group.joints for name, group in twins.robot.groups.items()
    }
    for group in twins.robot.groups.values():
        states = [np.array([state[joint] for joint in group.joints]) for state in group.states.values()]
        ours = [bool(mp.Space(twins.scene, group.name).contacts(q)) for q in states]
        assert twins.ask(moveit_judge.colliding, group.name, states) == ours
        assert twins.robot.name == "panda" or not any(ours)


def test_diffs_put_every_frame_in_the_same_place(twins):
    for _, case in twins.histories():
        theirs = mp.apply_scene(mp.Scene(twins.robot), twins.ask(moveit_judge.whole_scene))
        assert (theirs.objects.keys(), theirs.attached.keys()) == (
            twins.scene.objects.keys(),
            twins.scene.attached.keys(),
        ), case
        names = [*frame_names(twins.scene), *twins.robot.links]
        frames = twins.ask(moveit_judge.frames, names)
        assert list(frames) == names, case
        for name, pose in frames.items():
            assert np.allclose(twins.scene.frame_pose(name), pose, atol=1e-7), f"{name} in {case}"


def agree(contacts, colliding):
    """We alone may refuse a state that is a hair from contact."""
    return bool(contacts) if colliding else all(0 < contact.distance < 1e-3 for contact in contacts)


def test_contacts_agree(twins):
    """Both by following the diffs, as the node does, and from MoveIt's whole scene, as the plugin sends it."""
    verdicts, disagreements = [], []
    for rng, case in twins.histories():
        whole = mp.apply_scene(mp.Scene(twins.robot), twins.ask(moveit_judge.whole_scene))
        spaces = {"followed": mp.Space(twins.scene, twins.group), "sent": mp.Space(whole, twins.group)}
        states = [random_state(rng, spaces["sent"]) for _ in range(STATES)]
        verdicts += (theirs := twins.ask(moveit_judge.colliding, twins.group, states))
        for way, space in spaces.items():
            for index, (q, colliding) in enumerate(zip(states, theirs, strict=True)):
                if not agree(contacts := space.contacts(q), colliding):
                    disagreements.append(f"{way} {case}, state {index}: MoveIt says {colliding}, we find {contacts}")
    print(f"{len(verdicts)} states, {sum(verdicts)} colliding")
    assert not disagreements, "\n".join(disagreements[:40])
    assert 0.03 < np.mean(verdicts) < 0.9


@pytest.mark.parametrize("twins", ["panda"], indirect=True)
def test_a_plane_agrees_but_for_the_sign_of_its_offset(twins):
    """We follow shape_msgs/Plane, ax + by + cz + d = 0. MoveIt hands the same numbers to FCL, which subtracts d."""
    twins.reset()
    ours = mp.Space(twins.scene.with_object("ceiling", mp.Plane(0.0, 0.1, 1.0, -0.9)), twins.group)
    twins.apply({"world": scene_message(twins.scene.with_object("ceiling", mp.Plane(0.0, 0.1, 1.0, 0.9)))["world"]})
    rng = np.random.default_rng(0)
    states = [random_state(rng, ours) for _ in range(300)]
    theirs = twins.ask(moveit_judge.colliding, twins.group, states)
    assert all(agree(ours.contacts(q), colliding) for q, colliding in zip(states, theirs, strict=True))
    assert 0.2 < np.mean(theirs) < 0.8


def test_constraints_agree(twins):
    from moveit_msgs.msg import Constraints

    verdicts = []
    for rng, case in twins.histories():
        space = mp.Space(twins.scene, twins.group)
        near = random_state(rng, space)
        message = filled(Constraints(), random_constraints(rng, space, near))
        states = list(rng.normal(near, 0.25, (STATES, space.dof)).clip(space.lower, space.upper))
        ours = ConstraintSet(space, read_constraints(message, "constraints"))
        verdicts += (theirs := twins.ask(moveit_judge.satisfying, twins.group, states, message))
        assert [not ours.fault(q) for q in states] == theirs, f"{case}: {message}"
    print(f"{len(verdicts)} states, {sum(verdicts)} satisfying")
    assert 0.1 < np.mean(verdicts) < 0.9
