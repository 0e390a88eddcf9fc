"""The pipeline in configurations that are not ours, and with a node that comes and goes."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from moveit_stack import ROOT, Client, Process, assert_sound, installed, needs, trajectory_of

import mgmp_planner as mp
from mgmp_planner.bringup.parameters import pipeline_parameters, write_parameter_file
from mgmp_planner.bringup.stack import make_stack
from mgmp_planner.messages.problem import request_message, scene_message
from mgmp_planner.planners.registry import BUILT_IN
from mgmp_planner.robot.sources import bundled_files

PANDA = "moveit_resources_panda_moveit_config"
TURNTABLE = """<robot name="turntable" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <link name="base"/>
  <link name="plate">
    <collision><origin xyz="$(arg reach) 0 0"/><geometry><box size="0.1 0.1 0.1"/></geometry></collision>
  </link>
  <joint name="spin" type="continuous">
    <parent link="base"/><child link="plate"/><axis xyz="0 0 1"/><limit velocity="2" effort="1"/>
  </joint>
  <ros2_control name="vendor" type="system"><hardware><plugin>vendor/RealMotor</plugin></hardware></ros2_control>
</robot>"""
TURNTABLE_SRDF = """<robot name="turntable"><group name="table"><joint name="spin"/></group>
  <virtual_joint name="mount" type="fixed" parent_frame="world" child_link="base"/></robot>"""


@needs("controller_manager", "joint_trajectory_controller")
def test_a_vendors_description_with_a_continuous_joint(launch, tmp_path):
    files = {
        "urdf": TURNTABLE,
        "srdf": TURNTABLE_SRDF,
        "joint_limits": "joint_limits: {spin: {has_acceleration_limits: true, max_acceleration: 4}}",
        "scene": "robot_state: {joint_state: {name: [spin], position: [7]}}",
        "node_parameters": "/**: {ros__parameters: {planners: 'auto,rrt_connect'}}",
    }
    arguments = []
    for name, text in files.items():
        (file := tmp_path / ("robot.urdf.xacro" if name == "urdf" else name)).write_text(text)
        arguments.append(f"{name}:={file}")
    with launch("kuka.launch.py", "rviz:=false", "xacro_arguments:=reach:=0.3", *arguments) as client:
        client.wait_for_launch()
        assert client.planners()["mgmp"] == ["auto", "rrt_connect"]
        given = client.plan(mp.Request("table", mp.joint_goal({"spin": 0.8}), start={"spin": 7.0}))
        assert trajectory_of(given.trajectory).positions[[0, -1], 0] == pytest.approx([7, 0.8 + 2 * np.pi], abs=1e-3)
        assert client.move_as_rviz_does("table", {"spin": 0.8})[1].error_code.val == 1
        client.assert_at({"spin": 0.8 + 2 * np.pi})


@needs("controller_manager", "joint_trajectory_controller")
def test_real_hardware_drives_a_controller_in_the_drivers_namespace(launch, tmp_path):
    """A second simulation stands for lbr-stack's driver."""
    preset = (ROOT / "config" / "kuka" / "controllers_lbr_stack.yaml").read_text()
    (file := tmp_path / "controllers.yaml").write_text(preset.replace("/lbr/", "/lbr/mock_"))
    arguments = "hardware:=real", f"controllers:={file}", "joint_states:=/lbr/joint_states"
    (few := tmp_path / "node.yaml").write_text("/**: {ros__parameters: {planners: auto}}")
    common = "kuka.launch.py", "rviz:=false", f"node_parameters:={few}"
    with launch(*common, namespace="lbr") as driver, launch(*common, *arguments) as client:
        driver.wait_for_launch()
        client.wait_for_planner()
        for action, turn in (("move_action", 0.3), ("mgmp_planner/move_action", -0.2)):
            goal = driver.measured() | {"lbr_A7": turn}
            request = request_message(mp.Request("arm", mp.joint_goal(goal))) | {"start_state": {"is_diff": True}}
            code = client.act(action, request=request).error_code
            assert code.val == 1, code.message
            driver.assert_at(goal)


def documented_edits():
    """The lines that docs/moveit.md removes from and adds to a launch file, each after its unchanged neighbour."""
    (diff,) = re.findall(r"```diff\n(.*?)```", (ROOT / "docs" / "moveit.md").read_text(), re.DOTALL)
    for hunk in re.split(r"^@@.*\n", diff, flags=re.MULTILINE):
        lines = hunk.splitlines(keepends=True)
        yield tuple("".join(line[1:] for line in lines if line[0] != other) for other in "+-")


@needs(PANDA, "controller_manager", "joint_trajectory_controller")
def test_the_stock_panda_gains_the_pipeline_by_the_documented_steps(launch, workspace, tmp_path):
    from ament_index_python import get_package_share_directory

    share = Path(shutil.copytree(get_package_share_directory(PANDA), tmp_path / "share" / PANDA))
    (index := tmp_path / "share/ament_index/resource_index/packages").mkdir(parents=True)
    (index / PANDA).touch()
    shutil.copy(ROOT / "config" / "mgmp_planning.yaml", share / "config")
    text = (share / "launch" / "demo.launch.py").read_text()
    for before, after in documented_edits():
        assert before in text
        text = text.replace(before, after, 1)
    text = text.replace("            rviz_node,\n", "")  # there may be no display
    if not installed("pilz_industrial_motion_planner"):
        text = text.replace('"pilz_industrial_motion_planner", ', "")
    (share / "launch" / "demo.launch.py").write_text(text)
    prefixes = f"{tmp_path}{os.pathsep}{workspace['AMENT_PREFIX_PATH']}"
    environment = workspace | {"AMENT_PREFIX_PATH": prefixes}
    config = share / "config"
    robot = mp.load_robot(config / "panda.urdf.xacro", config / "panda.srdf", config / "joint_limits.yaml")

    with launch("demo.launch.py", package=PANDA, environment=environment) as client:
        client.wait_for_planner()
        for controller in ("panda_arm_controller", "joint_state_broadcaster"):
            client.wait_for_output(f"Configured and activated .*{controller}")
        assert {"mgmp", "ompl"} <= client.planners().keys()
        scene = mp.Scene(robot).with_positions(client.measured())
        scene = scene.with_object("post", mp.Box(0.1, 0.1, 0.6), (0.25, 0.27, 0.3))
        client.apply(world=scene_message(scene)["world"])
        goal = {joint: scene.positions[joint] for joint in robot.groups["panda_arm"].joints} | {"panda_joint1": 1.7}
        request = mp.Request("panda_arm", mp.joint_goal(goal))
        reply = client.plan(request, pipeline_id="mgmp")
        assert_sound(scene, request, reply, reply.trajectory)
        assert client.move_as_rviz_does("panda_arm", goal)[1].error_code.val == 1
        client.assert_at(goal)


def test_a_node_that_is_absent_or_restarted(workspace, ros, kuka, tmp_path):
    parameters = make_stack("kuka", {}).description.parameters() | pipeline_parameters(["mgmp"])
    file = write_parameter_file(
        tmp_path / "parameters.yaml", {"/**": parameters | {"allow_trajectory_execution": False}}
    )
    command = ["ros2", "run", "moveit_ros_move_group", "move_group", "--ros-args", "--params-file", file]
    home = kuka.groups["arm"].states["home"]
    request = mp.Request("arm", mp.joint_goal({**home, "lbr_A1": 1.0}), start={**home, "lbr_A1": -1.0}, time=600.0)
    sheet = mp.Mesh([[0.4, 0, 0], [0.9, 0, 0], [0.6, 0, 0.8]], [[0, 1, 2]])
    scene = mp.Scene(kuka).with_object("sheet", sheet)
    (logs := tmp_path / "node").mkdir()

    def plan():
        return client.plan(request, start_state=request_message(request)["start_state"] | {"is_diff": False})

    with Process(command, workspace, tmp_path) as move_group, Client(ros, "", move_group) as client:
        assert client.planners()["mgmp"] == list(BUILT_IN)
        client.apply(world=scene_message(scene)["world"])
        for _ in range(2):  # the second node has never seen the world that the plugin sends changes to
            reply = plan()
            assert reply.error_code.val != 1
            assert "mgmp_planner is not running" in reply.error_code.message
            assert reply.planning_time < 5
            with Process(["ros2", "launch", "mgmp_planner", "mgmp_node.launch.py"], workspace, logs) as node:
                client.wait_for_planner()
                reply = plan()
                assert_sound(scene, request, reply, reply.trajectory)
                assert node.interrupt() == 0
                assert "process has died" not in node.output


def test_a_pipeline_that_would_retime_the_motion_is_refused(workspace, ros, kuka, tmp_path):
    parameters = make_stack("kuka", {}).description.parameters() | pipeline_parameters(["mgmp"])
    parameters["mgmp"]["response_adapters"].insert(
        0, "default_planning_response_adapters/AddTimeOptimalParameterization"
    )
    file = write_parameter_file(tmp_path / "retiming.yaml", {"/**": parameters | {"allow_trajectory_execution": False}})
    command = ["ros2", "run", "moveit_ros_move_group", "move_group", "--ros-args", "--params-file", file]
    with Process(command, workspace, tmp_path) as move_group, Client(ros, "", move_group) as client:
        refusal = client.plan(mp.Request("arm", mp.joint_goal(kuka.groups["arm"].states["home"]))).error_code
    assert refusal.val != 1
    assert "AddTimeOptimalParameterization" in refusal.message


def test_the_node_outlasts_a_move_group_that_is_late_and_then_killed(workspace, ros, kuka, tmp_path):
    parameters = make_stack("kuka", {}).description.parameters() | pipeline_parameters(["mgmp"])
    file = write_parameter_file(
        tmp_path / "move_group.yaml", {"/**": parameters | {"allow_trajectory_execution": False}}
    )
    command = ["ros2", "run", "moveit_ros_move_group", "move_group", "--ros-args", "--params-file", file]
    node = ["ros2", "run", "mgmp_planner", "mgmp_node", "--ros-args", "-p", "planners:=auto"]
    home = kuka.groups["arm"].states["home"]
    request = mp.Request("arm", mp.joint_goal({**home, "lbr_A1": 1.0}), start={**home, "lbr_A1": -1.0})
    (logs := tmp_path / "move_group").mkdir()

    def plan():
        return client.plan(request, "mgmp_planner/plan_kinematic_path")

    with Process(node, workspace, tmp_path) as process, Client(ros, "", process) as client:
        client.wait_for_output("waiting for the robot's description")
        for height in (0.5, 0.8):
            scene = mp.Scene(kuka).with_object("post", mp.Box(0.1, 0.1, height), (0.6, 0, height / 2))
            with Process(command, workspace, logs) as move_group:
                client.until(lambda: plan().error_code.val == 1, "a plan", 120)
                client.apply(world=scene_message(scene)["world"])
                reply = plan()
                assert_sound(scene, request, reply, reply.trajectory)
                move_group.kill()
            client.until(lambda: plan().error_code.val == mp.ErrorCode.SENSOR_INFO_STALE, "a refusal")
            assert "move_group" in plan().error_code.message


BENCH = """
import json, sys
from pathlib import Path
from mgmp_planner.bench.move_group import installed_pipelines, running_move_group
from mgmp_planner.bench.problems import ProblemFiles

*robot, scene, request = map(Path, sys.argv[1:])
with running_move_group(*robot, settings={"planners": "auto"}) as move_group:
    files = ProblemFiles("", "", scene, request)
    print(json.dumps({name: move_group.plan(files, name, 10.0)._asdict() for name in installed_pipelines()}))
"""


def test_the_benchmark_runs_every_installed_pipeline(workspace, tmp_path):
    (scene := tmp_path / "scene.yaml").write_text("name: empty")
    files = [*bundled_files("kuka")[:3], scene, ROOT / "examples" / "kuka_request.yaml"]
    with Process([sys.executable, "-c", BENCH, *files], workspace, tmp_path) as bench:
        assert bench.child.wait(900) == 0
        outcomes = json.loads(bench.output.splitlines()[-1])
    assert {"mgmp", "ompl"} <= outcomes.keys()
    for outcome in outcomes.values():
        assert outcome["solved"]
        assert 0 < outcome["planning_time"] < outcome["round_trip"]
        points = outcome["response"]["trajectory"]["joint_trajectory"]["points"]
        assert [points[0]["positions"][0], points[-1]["positions"][0]] == pytest.approx([-0.9, 0.9], abs=1e-3)
