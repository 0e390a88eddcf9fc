"""The launch files' configuration is consistent. None of this needs ROS."""

import json
import re
import xml.etree.ElementTree as ET
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

import mgmp_planner as mp
from mgmp_planner.bringup import mock_hardware
from mgmp_planner.bringup.parameters import pipeline_parameters, write_parameter_file
from mgmp_planner.bringup.stack import ARGUMENTS, make_stack
from mgmp_planner.planners.registry import BUILT_IN
from mgmp_planner.robot.load import parse_robot
from mgmp_planner.robot.sources import BUNDLED
from mgmp_planner.ros.controller_list import SECTION, load_controllers, read_controllers
from mgmp_planner.ros.kept_worlds import LABEL, KeptWorlds

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module", params=BUNDLED)
def stack(request):
    return make_stack(request.param, {})


def test_the_pipeline_file_names_the_plugin_and_keeps_our_timing():
    pipeline = pipeline_parameters(["mgmp"])["mgmp"]
    declared = ET.parse(ROOT / "plugin" / "plugin.xml").getroot()
    assert pipeline["planning_plugins"] == [declared.find("class").get("name")]
    assert (
        f"PLUGINLIB_EXPORT_CLASS({declared.find('class').get('type')},"
        in (ROOT / "plugin/planner_manager.cpp").read_text()
    )
    assert f"add_library({declared.get('path')} " in (ROOT / "plugin" / "CMakeLists.txt").read_text()
    assert [name.split("/")[1] for name in pipeline["response_adapters"]] == ["ValidateSolution", "DisplayMotionPath"]
    assert pipeline["planner_ids"] == list(BUILT_IN)


def test_package_xml_lists_the_version_and_what_is_launched():
    manifest = ET.parse(ROOT / "package.xml").getroot()
    assert manifest.findtext("version") == mp.__version__
    assert f'version="{mp.__version__}"' in (ROOT / "setup.py").read_text()
    launched = re.findall(r'self\.node\(\s*"(\w+)"', (ROOT / "mgmp_planner/bringup/launch.py").read_text())
    assert len(launched) > 5
    assert set(launched) <= {entry.text for entry in manifest if entry.tag.endswith("depend") or entry.tag == "name"}


def test_every_launch_argument_is_documented():
    page = (ROOT / "docs" / "moveit.md").read_text()
    assert [name for name in ARGUMENTS if f"`{name}`" not in page] == []


def test_the_node_gets_the_same_robot_from_move_group(stack):
    given, robot = stack.description.parameters(), stack.description.robot
    again = parse_robot(*(given[f"robot_description{part}"] for part in ("", "_semantic", "_planning")))
    assert again.groups == robot.groups
    for limit in ("lower", "upper", "velocity", "acceleration", "jerk"):
        assert [getattr(joint, limit) for joint in again.joints.values()] == [
            getattr(joint, limit) for joint in robot.joints.values()
        ]
    assert {name for name in robot.groups if name.endswith("arm")} == given["robot_description_kinematics"].keys()


def test_each_joint_has_one_mock_controller_that_moveit_and_ros2_control_agree_on(stack):
    moveits = read_controllers(stack.execution[SECTION])
    nodes = mock_hardware.control_parameters(stack.mock_controllers)
    hardware = ET.fromstring(mock_hardware.mock_urdf(stack.description.urdf, stack.scene.positions))
    driven = sorted(joint for controller in moveits for joint in controller.joints)
    assert driven == sorted(stack.description.robot.default_positions)
    assert driven == sorted(joint.get("name") for joint in hardware.findall("ros2_control/joint"))
    for controller in moveits:
        assert nodes[f"/**/{controller.name}"]["joints"] == controller.joints
        assert controller.name in nodes[f"/**/{mock_hardware.MANAGER}"]


def test_the_arm_starts_clear_of_the_sample_scene(stack):
    scene = mp.apply_scene(
        mp.Scene(stack.scene.robot, stack.scene.positions), json.loads(json.dumps(stack.scene_diff()))
    )
    assert len(scene.objects) >= 3
    for name, group in scene.robot.groups.items():
        if group.joints:
            space = mp.Space(scene, name)
            assert space.contacts(space.current, 0.002) == []


def test_rviz_shows_a_group_that_has_a_marker(stack):
    manager = yaml.safe_load(stack.rviz_configuration())["Visualization Manager"]
    (panel,) = (display for display in manager["Displays"] if display["Name"] == "MotionPlanning")
    assert panel["Planning Request"]["Planning Group"] in stack.description.chain_groups
    assert manager["Global Options"]["Fixed Frame"] == stack.description.robot.planning_frame


@pytest.mark.parametrize("name", BUNDLED)
def test_only_real_hardware_gets_the_real_controllers(name):
    simulated, real = make_stack(name, {}), make_stack(name, {"hardware": "real"})
    actions = [
        {controller.action for controller in read_controllers(each.execution[SECTION])} for each in (simulated, real)
    ]
    assert all(action.startswith("mock_") for action in actions[0])
    assert actions[1]
    assert actions[0].isdisjoint(actions[1])
    assert not simulated.streamer
    assert (real.streamer, real.mock_controllers, real.scene.objects) == (name == "baxter", {}, {})


def test_a_simulation_never_names_a_drivers_controller_or_hardware(tmp_path):
    joints = [f"lbr_A{i}" for i in range(1, 8)]
    entry = {"type": "FollowJointTrajectory", "action_ns": "follow_joint_trajectory", "joints": joints}
    (file := tmp_path / "driver.yaml").write_text(
        yaml.dump({SECTION: {"controller_names": ["/lbr/arm"], "/lbr/arm": entry}})
    )
    assert list(make_stack("kuka", {"controllers": str(file)}).mock_controllers) == ["mock_lbr_arm"]
    vendors = '<robot name="r"><ros2_control><hardware><plugin>vendor/Motor</plugin></hardware></ros2_control></robot>'
    assert "vendor" not in mock_hardware.mock_urdf(vendors, {})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"hardware": "true"}, "unknown hardware 'true'"),
        ({"scene": "missing.yaml"}, "cannot read .*missing.yaml"),
        ({"node_parameters": "missing.yaml"}, "cannot read .*missing.yaml"),
        ({"xacro_arguments": "model=iiwa14"}, "name:=value"),
        ({"joint_states": "/lbr/joint_states"}, "hardware:=real"),
        ({"controllers": str(ROOT / "config/baxter/moveit_controllers.yaml")}, "unknown joint 'left_s0'"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(mp.InputError, match=cause):
        make_stack("kuka", arguments)


def test_parameter_files_are_flat_and_without_aliases(tmp_path):
    shared = ["a", "b"]
    text = write_parameter_file(
        tmp_path / "p.yaml", {"/**": {"x": {"y": shared, "small": 1e-7}, "z": shared}}
    ).read_text()
    assert yaml.safe_load(text) == {"/**": {"ros__parameters": {"x.y": shared, "x.small": 1e-7, "z": shared}}}
    assert "&" not in text


def plugin_scene(name, *changes):
    return SimpleNamespace(name=f"{LABEL} {name}", world=SimpleNamespace(collision_objects=list(changes)))


def test_a_plugins_changes_are_laid_over_its_own_world(kuka):
    assert f'"{LABEL}"' in (ROOT / "plugin" / "scene_writer.hpp").read_text()
    worlds, ball = KeptWorlds(), {"primitives": [{"type": "sphere", "dimensions": [0.1]}]}

    def world(name, *changes):
        return worlds.receive(kuka, plugin_scene(name, *changes)).result()

    first = world("one 0 1", {"id": "b", **ball}, {"id": "c", **ball})
    assert list(world("two 0 1", {"id": "other", **ball})) == ["other"]
    assert world("one 1 1") is first
    second = world("one 1 2", {"id": "c", "operation": "remove"}, {"id": "a", **ball})
    assert list(second) == ["a", "b"]
    assert second["b"] is first["b"]
    with pytest.raises(mp.InputError, match="has no shapes"):
        world("one 2 3", {"id": "hollow"})
    for name in ("one 3 4", "one 1 5", "three 1 1"):  # after a fault, out of turn, and never seen
        with pytest.raises(mp.InputError, match="lacks") as caught:
            world(name)
        assert caught.value.code == mp.ErrorCode.SENSOR_INFO_STALE


def test_the_presets_name_each_drivers_action_and_joints():
    presets = {path.stem: load_controllers(path) for path in (ROOT / "config" / "kuka").glob("controllers_*.yaml")}
    assert {name: (only.action, only.joints[0]) for name, (only,) in presets.items()} == {
        "controllers_lbr_stack": ("/lbr/joint_trajectory_controller/follow_joint_trajectory", "lbr_A1"),
        "controllers_kuka_drivers": ("joint_trajectory_controller/follow_joint_trajectory", "joint_1"),
    }
