"""The node's neighbours, for machines that lack them. test/moveit runs the real move_group and controllers."""

import threading
import time

import numpy as np
from control_msgs.action import FollowJointTrajectory
from diagnostic_msgs.msg import DiagnosticArray
from moveit_msgs.msg import PlanningScene
from moveit_msgs.srv import GetPlanningScene
from oracle import controller_curve
from ros_messages import as_trajectory, scene_message
from sensor_msgs.msg import JointState

from mgmp_planner.bringup.description import Description
from mgmp_planner.robot.sources import bundled_files
from mgmp_planner.ros.calls import wait_until
from mgmp_planner.ros.convert import nanoseconds
from mgmp_planner.ros.servers import Action

Result = FollowJointTrajectory.Result


class Driver:
    """Publishes its `positions` at 100 Hz while `reporting`, and keeps their `history`."""

    def __init__(self, trial, positions, topic):
        self.node, self.positions, self.reporting = trial.add_node("driver"), dict(positions), True
        self.history, self._closed = [], threading.Event()
        self.publisher = self.node.create_publisher(JointState, topic, 10)
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._thread.join()

    def step(self, now):
        pass

    def place(self, positions):
        self.positions = self.positions | positions
        time.sleep(0.05)
        self.history.clear()

    def _run(self):
        while not self._closed.wait(0.01):
            now = self.node.get_clock().now()
            self.step(now)
            self.history.append(positions := dict(self.positions))
            if self.reporting:
                message = JointState(name=list(positions), position=list(positions.values()))
                message.header.stamp = now.to_msg()
                self.publisher.publish(message)


class Arms(Driver):
    """Trajectory controllers that `follow`, `reject`, `abort` or `drift`. A new goal replaces the one under way."""

    def __init__(self, trial, positions, *controllers):
        super().__init__(trial, positions, "joint_states")
        self.behaviour, self.received, self.runs, self._lock = "follow", [], {}, threading.Lock()
        self.actions = [self.serve(name) for name in controllers]

    def serve(self, name):
        def begin(goal):
            message, now = goal.request.trajectory, self.node.get_clock().now().nanoseconds
            motion = as_trajectory(message)
            with self._lock:
                if name in self.runs:
                    self.runs[name][0].end(Result(error_code=Result.INVALID_GOAL), False)
                origin = nanoseconds(message.header.stamp) or now
                self.runs[name] = goal, controller_curve(motion.times, motion.knots), origin
                self.received.append(message)

        action = f"{name}/follow_joint_trajectory"
        return Action(self.node, FollowJointTrajectory, action, begin, lambda _: self.behaviour != "reject")

    def step(self, now):
        with self._lock:
            for name, (goal, curve, origin) in list(self.runs.items()):
                joints, seconds = goal.request.trajectory.joint_names, (now.nanoseconds - origin) * 1e-9
                at = np.clip(seconds, 0, curve.x[-1])
                aborts = self.behaviour == "abort" and seconds > 0.1
                if not goal.cancelled:
                    drift = at if self.behaviour == "drift" else 0.0
                    self.positions = self.positions | dict(zip(joints, (curve(at) + drift).tolist(), strict=True))
                    feedback = FollowJointTrajectory.Feedback(joint_names=joints)
                    feedback.header.stamp = now.to_msg()
                    feedback.desired.positions, feedback.desired.velocities = curve(at).tolist(), curve(at, 1).tolist()
                    goal.feedback(feedback)
                if goal.cancelled or aborts or seconds > curve.x[-1]:
                    del self.runs[name]
                    result = Result(error_code=-4, error_string="a motor is too hot") if aborts else Result()
                    goal.end(result, not (goal.cancelled or aborts))


class MoveGroup:
    """What the node asks of move_group: the robot as parameters, the scene, and its diffs."""

    def __init__(self, trial, robot, *objects):
        self.node, self.objects = trial.add_node("move_group"), {body.id: body for body in objects}
        given = Description.load(*bundled_files(robot)[:3]).parameters()
        limits = given["robot_description_planning"]["joint_limits"]
        for name in ("robot_description", "robot_description_semantic"):
            self.node.declare_parameter(name, given[name])
        for joint, entry in limits.items():
            for key, value in entry.items():
                self.node.declare_parameter(f"robot_description_planning.joint_limits.{joint}.{key}", value)
        self.publisher = self.node.create_publisher(PlanningScene, "monitored_planning_scene", 100)
        self.node.create_service(GetPlanningScene, "get_planning_scene", self._whole)
        self.node.executor.wake()

    def _whole(self, _, response):
        response.scene = scene_message(*self.objects.values())
        return response

    def change(self, *objects, quietly=False):
        self.objects = self.objects | {body.id: body for body in objects}
        if not quietly:
            self.publisher.publish(scene_message(*objects, is_diff=True))


class Diagnostics:
    def __init__(self, trial):
        self._latest = {}
        trial.node.create_subscription(DiagnosticArray, "/diagnostics", self._hear, 10)
        self._namespace = trial.namespace

    def _hear(self, message):
        ours = [entry for entry in message.status if entry.hardware_id.startswith(self._namespace)]
        self._latest |= {entry.name.rpartition(": ")[2]: entry for entry in ours}

    def _await(self, part, condition):
        assert wait_until(lambda: part in self._latest and condition(self._latest[part]), 60), self._latest.get(part)

    def assert_fault(self, part, words):
        self._await(part, lambda entry: entry.level != entry.OK and words in entry.message)

    def assert_well(self, part):
        self._await(part, lambda entry: entry.level == entry.OK)
