"""Each launch file comes up, moves its simulated arm on a real joint_trajectory_controller, and shuts down."""

import re
import subprocess
import sys

import pytest
from moveit_stack import ROOT, Process, assert_sound, needs, sourced

import mgmp_planner as mp
from mgmp_planner.planners.registry import BUILT_IN

pytestmark = needs("controller_manager", "joint_trajectory_controller")
GOALS = {
    "kuka": ("arm", "lbr_", {"A1": 1.05, "A2": 0.7, "A3": 0.0, "A4": -1.4, "A5": 0.0, "A6": 1.0, "A7": 0.3}),
    "dual_kuka": ("both_arms", "", {"left_A1": 1.2, "left_A2": 0.4, "right_A1": 2.0, "right_A2": 0.2}),
    "baxter": ("both_arms", "", {"left_s0": 0.7, "left_w1": 0.4, "right_s0": -0.6, "right_e1": 1.5}),
}


def assert_shuts_down(process):
    assert process.interrupt() == 0
    assert "Traceback" not in process.output
    assert not re.findall(r"\[(\w+)-\d+\]: process has died|failed to terminate", process.output)


@pytest.mark.parametrize(("name", "namespace"), [("kuka", ""), ("dual_kuka", "cell/one"), ("baxter", "")])
def test_a_goal_from_rviz_is_executed(launch, name, namespace):
    group, prefix, changes = GOALS[name]
    robot = mp.bundled_robot(name)
    with launch(f"{name}.launch.py", "rviz:=false", namespace=namespace) as client:
        client.wait_for_launch()
        planners = client.planners()
        assert planners["mgmp"] == [*BUILT_IN, "straight"]
        assert any("RRTConnect" in planner or planner == group for planner in planners["ompl"])
        scene = client.scene(robot).with_positions(client.measured())
        assert "table" in scene.objects
        goal = {joint: scene.positions[joint] for joint in robot.groups[group].joints}
        goal |= {prefix + joint: value for joint, value in changes.items()}

        request, result = client.move_as_rviz_does(group, goal, pipeline="")

        assert result.error_code.val == 1, result.error_code.message
        assert "Calling Planner 'MGMP'" in client.process.output
        result.error_code.source = "mgmp_planner"  # execution has overwritten it
        assert_sound(scene, request, result, result.planned_trajectory)
        client.assert_at(goal)
        assert_shuts_down(client.process)


def test_baxters_hand_opens_and_each_arm_moves_alone(launch, baxter):
    with launch("baxter.launch.py", "rviz:=false", "scene:=none") as client:
        client.wait_for_launch()
        assert not client.scene(baxter).objects
        for group, state in [("left_hand", "open"), ("left_arm", "left_neutral"), ("right_arm", "right_neutral")]:
            goal = dict(baxter.groups[group].states[state])
            assert client.move_as_rviz_does(group, goal)[1].error_code.val == 1
            client.assert_at(goal)


@needs("baxter_core_msgs")
def test_real_hardware_starts_no_simulation(launch):
    with launch("baxter.launch.py", "rviz:=false", "hardware:=real") as client:
        client.wait_for_planner()
        client.until(lambda: "baxter_streamer" in client.node.get_node_names(), "the streamer")
        assert not [name for name in client.node.get_node_names() if "mock" in name]
        listeners = {entry.node_name for entry in client.node.get_subscriptions_info_by_topic("/robot/joint_states")}
        assert {"mgmp_planner", "robot_state_publisher", "baxter_streamer"} <= listeners
        assert_shuts_down(client.process)


@pytest.mark.parametrize(
    ("argument", "cause"),
    [("scene:=nowhere.yaml", "nowhere.yaml"), ("hardware:=rael", "unknown hardware 'rael'"), ("rviz:=maybe", "rviz")],
)
def test_a_bad_argument_starts_nothing(launch, argument, cause):
    with launch("kuka.launch.py", argument) as client:
        assert client.process.child.wait(120) != 0
        assert cause in client.process.output
        assert "process started" not in client.process.output


@needs("moveit_py")
def test_the_moveit_py_example_moves_the_arm(launch, workspace, kuka, tmp_path):
    with launch("kuka.launch.py", "rviz:=false") as client:
        client.wait_for_launch()
        with Process([sys.executable, ROOT / "examples" / "30_moveit_py.py"], workspace, tmp_path) as example:
            assert example.child.wait(180) == 0
            assert "planned by trajopt" in example.output
        flange = mp.Scene(kuka).with_positions(client.measured()).frame_pose("lbr_link_ee")
        assert flange[:3, 3] == pytest.approx([0.35, 0.62, 0.35], abs=2e-3)


def test_ros2_run_finds_the_executables(workspace):
    listed = subprocess.check_output(["ros2", "pkg", "executables", "mgmp_planner"], env=workspace, text=True)
    assert set(listed.split()) == {"mgmp_planner", "mgmp", "mgmp_node", "baxter_streamer"}
    assert "bench" in subprocess.check_output(["ros2", "run", "mgmp_planner", "mgmp", "-h"], env=workspace, text=True)


def test_symlink_install_builds_the_plugin_too(isolated, tmp_path):
    command = [sys.executable, "-m", "colcon", "build", "--symlink-install", "--paths", ROOT]
    subprocess.run(command, cwd=tmp_path, check=True)
    prefix, environment = tmp_path / "install" / "mgmp_planner", sourced(tmp_path / "install")
    assert (prefix / "lib" / "libmgmp_planner_plugin.so").is_file()
    assert (prefix / "share/ament_index/resource_index/moveit_core__pluginlib__plugin/mgmp_planner").is_file()
    for command in (["run", "mgmp_planner", "mgmp", "-h"], ["launch", "mgmp_planner", "kuka.launch.py", "-s"]):
        subprocess.run(["ros2", *command], env=environment, cwd=tmp_path, check=True)
