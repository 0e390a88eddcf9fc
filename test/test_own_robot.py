"""A URDF alone, a MoveIt configuration package, package:// paths and `mgmp check`."""

import itertools
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from oracle import assert_sound, contact
from random_problems import made_up_robot

import mgmp_planner as mp
from mgmp_planner.cli import main
from mgmp_planner.robot.allowed import AllowedContacts
from mgmp_planner.robot.assumed import needless_pairs
from mgmp_planner.robot.load import parse_robot
from mgmp_planner.robot.sources import robot_files

BAR = '<origin xyz="0 0 0.15"/><geometry><box size="0.06 0.06 0.32"/></geometry>'
SRDF = """<robot name="bot"><group name="manipulator"><chain base_link="l0" tip_link="l4"/></group>
<group_state name="bent" group="manipulator"><joint name="j2" value="1"/></group_state>{}</robot>"""
ADJACENT = "".join(f'<disable_collisions link1="l{i}" link2="l{i + 1}"/>' for i in range(4))


def joint(name, parent, child, height=0.3, axis="0 1 0", span=2.6, kind="revolute"):
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/><axis xyz="{axis}"/>'
        f'<origin xyz="0 0 {height}"/><limit lower="-{span}" upper="{span}" velocity="1"/></joint>'
    )


def arm(collision=BAR, more="", span=2.6):
    links = "".join(f'<link name="l{i}"><collision>{collision}</collision></link>' for i in range(5))
    joints = "".join(
        joint(f"j{i + 1}", f"l{i}", f"l{i + 1}", axis="0 1 0" if i else "0 0 1", span=span) for i in range(4)
    )
    return f'<robot name="bot" xmlns:xacro="http://www.ros.org/wiki/xacro">{more}{links}{joints}</robot>'


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def package(folder, name):
    return write(folder / "package.xml", f"<package><!-- <name>old</name> --><name>{name}</name></package>").parent


@pytest.fixture(autouse=True)
def _without_ros(monkeypatch, tmp_path):
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)
    monkeypatch.delenv("ROS_PACKAGE_PATH", raising=False)
    monkeypatch.chdir(tmp_path)


def description(folder):
    package(folder, "bot_description").joinpath("meshes").mkdir()
    trimesh.creation.box((0.06, 0.06, 0.32)).apply_translation((0, 0, 0.15)).export(folder / "meshes" / "bar.stl")
    mesh = '<geometry><mesh filename="package://bot_description/meshes/bar.stl"/></geometry>'
    write(folder / "urdf" / "bot.urdf.xacro", arm(mesh, '<xacro:arg name="span" default="2"/>', "$(arg span)"))


def configuration(folder):
    write(
        package(folder, "bot_moveit_config") / ".setup_assistant",
        "moveit_setup_assistant_config:\n"
        "  urdf: {package: bot_description, relative_path: urdf/bot.urdf.xacro, xacro_args: 'span:=1.5'}\n"
        "  srdf: {relative_path: config/bot.srdf}\n",
    )
    write(folder / "config" / "bot.srdf", SRDF.format(ADJACENT))
    write(
        folder / "config" / "joint_limits.yaml",
        "joint_limits: {j1: {has_acceleration_limits: true, max_acceleration: 3}}",
    )
    return folder


@pytest.fixture
def workspace_package(tmp_path):
    description(tmp_path / "my wörk" / "src" / "vendor" / "arms" / "description")
    return configuration(tmp_path / "my wörk" / "src" / "bot_moveit_config")


def test_a_configuration_package_in_an_unbuilt_workspace(workspace_package):
    robot = mp.load_robot(workspace_package)
    assert (robot.joints["j1"].upper, robot.joints["j1"].acceleration) == (1.5, 3)
    assert mp.load_robot(workspace_package, xacro_arguments={"span": "1.2"}).joints["j1"].upper == 1.2
    assert main(["plan", "--robot", str(workspace_package), "--goal", "bent"]) == 0


def test_the_package_s_own_xacro_wins_as_in_moveit(workspace_package):
    own = write(workspace_package / "config" / "bot.urdf.xacro", arm())
    assert robot_files(workspace_package).urdf == own


def test_a_package_by_name_where_ros_is_sourced(tmp_path, monkeypatch):
    description(tmp_path / "a" / "share" / "bot_description")
    configuration(tmp_path / "b" / "share" / "bot_moveit_config")
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"{tmp_path}/a:{tmp_path}/b")
    assert list(mp.load_robot("bot_moveit_config").groups) == ["manipulator"]


def test_a_package_address_by_ros_package_path(workspace_package, tmp_path, monkeypatch, capsys):
    words = ["plan", "--urdf", "package://bot_description/urdf/bot.urdf.xacro", "--goal", "0", "1", "0", "0"]
    assert main(words) == 2
    assert "ROS_PACKAGE_PATH" in capsys.readouterr().err
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(workspace_package.parent))
    assert main(words) == 0


def test_another_package_s_mesh_is_no_substitute(tmp_path):
    description(tmp_path / "bot_description")
    mesh = '<geometry><mesh filename="package://gripper/meshes/bar.stl"/></geometry>'
    with pytest.raises(mp.InputError, match="cannot find the mesh package://gripper"):
        mp.load_robot(write(tmp_path / "bot_description" / "urdf" / "other.urdf", arm(mesh)))


def test_a_choice_of_files_is_not_guessed(tmp_path):
    for name in ("a.urdf", "b.urdf"):
        write(tmp_path / "config" / name, arm())
    with pytest.raises(mp.InputError, match=r"a\.urdf, config/b\.urdf; choose one with --urdf"):
        mp.load_robot(tmp_path)


def test_a_urdf_alone_plans_and_says_what_was_assumed(caplog):
    tool = '<link name="camera"/><link name="tool0"/><link name="jaw"/>' + "".join(
        joint(name, "l4", link, kind=kind)
        for name, link, kind in (("a", "camera", "fixed"), ("b", "tool0", "fixed"), ("gripper", "jaw", "prismatic"))
    )
    robot = parse_robot(arm(more=tool))
    assert robot.groups["arm"].joints == ("j1", "j2", "j3", "j4")
    assert "arm (4 joints to tool0)" in caplog.text
    assert "4 that meet at a joint" in caplog.text
    scene = mp.Scene(robot).with_object("ball", mp.Sphere(0.1), (0.5, 0, 1.2))
    request = mp.Request("arm", mp.position_goal("tool0", (0.8, 0.1, 0.4)))
    assert_sound(scene, request, mp.plan(scene, request))


def test_the_arms_of_a_two_armed_robot_are_found(baxter):
    groups = parse_robot(baxter.urdf).groups
    assert {name: group.joints for name, group in groups.items()} == {
        name: baxter.groups[name].joints for name in ("left_arm", "right_arm", "both_arms")
    }
    assert groups["left_arm"].tips == ("left_gripper",)


def test_an_srdf_without_groups_keeps_its_pairs():
    robot = parse_robot(arm(), '<robot name="bot"><disable_collisions link1="l0" link2="l4"/></robot>')
    assert list(robot.groups) == ["arm"]
    assert robot.allowed.allows("l0", "l4")
    assert not robot.allowed.allows("l0", "l1")


def test_an_srdf_without_groups_need_not_list_links_that_are_fixed_to_each_other():
    ball = '<collision><geometry><sphere radius="0.01"/></geometry></collision>'
    flange = f'<link name="flange">{ball}</link><joint name="b" type="fixed"><parent link="l4"/><child link="flange"/>'
    robot = parse_robot(arm().replace("</robot>", f"{flange}</joint></robot>"), "<robot/>")
    assert robot.allowed.allows("l4", "flange")


def test_a_rare_contact_stays_checked():
    """The bar clips a pinhead in well under one posture in a thousand."""
    head = '<origin xyz="0.908 0 0.6"/><geometry><sphere radius="0.001"/></geometry>'
    pin = f'<link name="pin"><collision>{head}</collision></link>'
    robot = parse_robot(arm(more=pin + joint("fixing", "l0", "pin", 0, kind="fixed")))
    assert contact(mp.Scene(robot), ["j1", "j2", "j3", "j4"], [0, np.pi / 2 - 1e-9, 0, 0])[:2] == ("l4", "pin")
    assert not robot.allowed.allows("l4", "pin")
    assert needless_pairs(robot)["l1", "pin"] == "Never"


@pytest.mark.parametrize("seed", range(6))
def test_fcl_finds_no_contact_in_pairs_proved_never_to_touch(seed):
    robot = made_up_robot(seed)
    never = {links for links, reason in needless_pairs(robot).items() if reason == "Never"}
    others = set(itertools.combinations(sorted(robot.links), 2)) - never
    scene = replace(mp.Scene(robot), allowed=AllowedContacts().with_pairs(others))
    space = mp.Space(scene, "arm")
    states = np.random.default_rng(1).uniform(space.lower, space.upper, (1000, space.dof))
    assert contact(scene, space.joints, states) is None


def checked(capsys, *words):
    assert main(["check", *map(str, words)]) == 0
    return " ".join(capsys.readouterr().out.split())


def test_check_says_where_each_limit_came_from(workspace_package, capsys):
    report = checked(capsys, "--robot", workspace_package)
    assert "| j1 | revolute | -1.5 to 1.5 (URDF) | 1 (URDF) | 3 (joint limits file) | none |" in report
    assert "| manipulator | 4: j1 to j4 | l4 | bent | none |" in report
    assert re.search(r"\| l2 \| 1 mesh \(12 triangles\) \| \d+ \| \d+ \|", report)
    assert "No acceleration limit for j2, j3, j4" in report


def test_check_gives_the_line_that_an_srdf_lacks(capsys):
    urdf, srdf = write(Path("a.urdf"), arm()), write(Path("a.srdf"), SRDF.format(ADJACENT.partition("/>")[2]))
    assert '<disable_collisions link1="l0" link2="l1"/>' in checked(capsys, "--urdf", urdf, "--srdf", srdf)


def test_check_finds_nothing_to_mend_in_the_kuka(capsys):
    assert checked(capsys, "--robot", "kuka").endswith("To mend Nothing.")


def test_the_assumed_srdf_can_be_saved_but_never_over_edits(capsys):
    urdf = write(Path("a.urdf"), arm())
    assert "meet at a joint: l0/l1, l1/l2" in checked(capsys, "--urdf", urdf, "--write-srdf", "a.srdf")
    saved, assumed = mp.load_robot(urdf, "a.srdf"), mp.load_robot(urdf)
    assert (saved.groups, saved.allowed.key) == (assumed.groups, assumed.allowed.key)
    assert main(["check", "--urdf", "a.urdf", "--write-srdf", "a.srdf"]) == 2
