"""Starts real ROS processes, and talks to a move_group as a user's program does."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import oracle
import pytest

import mgmp_planner as mp
from mgmp_planner.messages.problem import request_message
from mgmp_planner.ros.convert import filled, nanoseconds

ROOT = Path(__file__).resolve().parents[2]
START_UP = 900  # seconds; the node may have to compile its kernels


def installed(*packages):
    prefixes = [Path(prefix) for prefix in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep) if prefix]
    index = "share/ament_index/resource_index/packages"
    return all(any((prefix / index / package).exists() for prefix in prefixes) for package in packages)


def needs(*packages):
    return pytest.mark.skipif(not installed(*packages), reason=f"needs {', '.join(packages)}")


def sourced(install):
    script = 'source "$0" && "$1" -c "import json, os; print(json.dumps(dict(os.environ)))"'
    return json.loads(subprocess.check_output(["bash", "-c", script, install / "local_setup.bash", sys.executable]))


class Process:
    """A command and its children, which end with the `with` block."""

    def __init__(self, command, environment, folder):
        self._log = folder / "output.log"
        with self._log.open("ab") as log:
            self.child = subprocess.Popen(
                command, env=environment, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )  # fmt: skip

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def interrupt(self):
        """One SIGINT for each process, as Ctrl-C gives. Without a terminal, launch passes its own on."""
        with suppress(ProcessLookupError):
            (os.kill if self.child.args[1] == "launch" else os.killpg)(self.child.pid, signal.SIGINT)
        return self.child.wait(60)

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)
        self.child.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(subprocess.TimeoutExpired):
            self.interrupt()
        self.kill()
        print(self.output[-20_000:])


def trajectory_of(message):
    """From a moveit_msgs/RobotTrajectory."""
    points = message.joint_trajectory.points
    times = np.array([nanoseconds(point.time_from_start) for point in points])
    knots = np.array([[point.positions, point.velocities, point.accelerations] for point in points])
    return mp.Trajectory(tuple(message.joint_trajectory.joint_names), times, knots)


def assert_sound(scene, request, reply, message):
    """MoveIt's ValidateSolution has passed it, and so does our independent checker."""
    assert reply.error_code.val == 1, reply.error_code.message
    assert reply.error_code.source == "mgmp_planner"
    assert oracle.faults(scene, request, trajectory_of(message)) == []


class Client:
    def __init__(self, context, namespace, process):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor

        self.node = rclpy.create_node("user", namespace=namespace, context=context)
        self.process, self._clients, self._executor = process, {}, SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._executor.shutdown()
        self.node.destroy_node()

    def until(self, condition, what, seconds=60):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert self.process.child.poll() is None, f"it ended before {what}:\n{self.process.output[-4000:]}"
            assert time.monotonic() < deadline, f"no {what}:\n{self.process.output[-4000:]}"
            self._executor.spin_once(0.05)
        return value

    def result(self, future):
        self.until(future.done, "reply", 120)
        return future.result()

    def service(self, kind, name):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        self.until(self._clients[name].service_is_ready, name, START_UP)
        return self._clients[name]

    def call(self, kind, name, **fields):
        return self.result(self.service(kind, name).call_async(filled(kind.Request(), fields)))

    def send(self, name="move_action", **fields):
        """Sends a MoveGroup goal, and gives the future of its result."""
        from moveit_msgs.action import MoveGroup
        from rclpy.action import ActionClient

        if name not in self._clients:
            self._clients[name] = ActionClient(self.node, MoveGroup, name)
        self.until(self._clients[name].server_is_ready, name, START_UP)
        return self.result(self._clients[name].send_goal_async(filled(MoveGroup.Goal(), fields))).get_result_async()

    def act(self, name="move_action", **fields):
        return self.result(self.send(name, **fields)).result

    def wait_for_planner(self):
        from moveit_msgs.srv import QueryPlannerInterfaces

        self.service(QueryPlannerInterfaces, "mgmp_planner/query_planner_interface")

    def wait_for_launch(self):
        self.wait_for_planner()
        for step in ("load_scene", "spawner"):
            self.wait_for_output(rf"\[{step}-\d+\]: process has finished cleanly")

    def wait_for_output(self, pattern):
        self.until(lambda: re.search(pattern, self.process.output), pattern, 180)

    def planners(self):
        from moveit_msgs.srv import QueryPlannerInterfaces

        interfaces = self.call(QueryPlannerInterfaces, "query_planner_interface").planner_interfaces
        return {entry.pipeline_id: entry.planner_ids for entry in interfaces}

    def scene(self, robot):
        from moveit_msgs.srv import GetPlanningScene

        return mp.apply_scene(mp.Scene(robot), self.call(GetPlanningScene, "get_planning_scene").scene)

    def apply(self, **diff):
        from moveit_msgs.srv import ApplyPlanningScene

        scene = {"is_diff": True, **diff, "robot_state": {"is_diff": True, **diff.get("robot_state", {})}}
        assert self.call(ApplyPlanningScene, "apply_planning_scene", scene=scene).success

    def plan(self, request, name="plan_kinematic_path", **fields):
        from moveit_msgs.srv import GetMotionPlan

        message = {"start_state": {"is_diff": True}} | request_message(request) | fields
        return self.call(GetMotionPlan, name, motion_plan_request=message).motion_plan_response

    def measured(self):
        """The next joint state."""
        from sensor_msgs.msg import JointState

        states = []
        subscription = self.node.create_subscription(JointState, "joint_states", states.append, 1)
        self.until(lambda: len(states) > 3, "joint_states")
        self.node.destroy_subscription(subscription)
        return dict(zip(states[-1].name, states[-1].position, strict=True))

    def move_as_rviz_does(self, group, goal, planner="", pipeline="mgmp"):
        """Plan & Execute: a joint goal from an empty diff, with 10 attempts and a 2 m workspace."""
        request = mp.Request(group, mp.joint_goal(goal), planner=planner, attempts=10, velocity_scaling=0.8)
        corners = {"min_corner": dict.fromkeys("xyz", -1.0), "max_corner": dict.fromkeys("xyz", 1.0)}
        extra = {"pipeline_id": pipeline, "start_state": {"is_diff": True}, "workspace_parameters": corners}
        options = {"planning_scene_diff": {"is_diff": True, "robot_state": {"is_diff": True}}, "replan_delay": 2.0}
        return request, self.act(request=request_message(request) | extra, planning_options=options)

    def assert_at(self, goal):
        """The controller reports success at the last point's time, a cycle or two before the state shows it."""
        wanted = pytest.approx(list(goal.values()), abs=1e-3)
        self.until(lambda: list(map(self.measured().get, goal)) == wanted, "arrival", 20)
