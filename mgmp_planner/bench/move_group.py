"""Plans problem files through a real move_group, with MoveIt's stock pipelines and ours side by side."""

import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from ..bringup.description import Description
from ..bringup.parameters import pipeline_parameters, write_parameter_file
from ..errors import ErrorCode, InputError, MgmpError, context
from ..files import read_mapping
from ..messages.problem import request_message, scene_message
from ..messages.request import read_request
from ..messages.scene import load_scene
from ..problem.request import Goal, JointConstraint, Request
from ..ros.convert import filled
from .problems import ProblemFiles

PACKAGES = {
    "mgmp": "mgmp_planner",
    "ompl": "moveit_planners_ompl",
    "stomp": "moveit_planners_stomp",
    "chomp": "moveit_planners_chomp",
}
_START_UP = 900.0  # seconds; the node may have to compile its kernels
_SETTLING = 0.3  # for move_group to publish a new scene, so that this is not timed with the first pipeline
_OVERRUN = 120.0  # past a request's own time, which MoveIt's CHOMP does not heed


class Outcome(NamedTuple):
    solved: bool
    planning_time: float  # as the pipeline reports it, which leaves out MoveIt's timing and validation
    round_trip: float  # of the service call, which covers everything
    response: dict[str, Any]  # the moveit_msgs/MotionPlanResponse by its field names, fit for JSON


def installed_pipelines() -> list[str]:
    """Those that the sourced ROS can load. Ours needs this package built with colcon."""
    if not all(map(find_spec, ("rclpy", "ament_index_python", "moveit_msgs", "moveit_configs_utils"))):
        return []
    from ament_index_python import get_resources

    plugins = get_resources("moveit_core__pluginlib__plugin")
    return [name for name, package in PACKAGES.items() if package in plugins]


def _with_tolerance(goal: Goal) -> Goal:
    """Files leave joint tolerances out. MoveIt's client sends 1e-4, and its samplers need some."""
    return tuple(
        JointConstraint(part.joint, part.position)
        if isinstance(part, JointConstraint) and part.below == part.above == 0
        else part
        for part in goal
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.send_signal(signal.SIGINT)
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class MoveGroup:
    """A move_group of our own, which cannot execute. Get one from `running_move_group`."""

    def __init__(self, description: Description, node: Any, executor: Any, folder: Path) -> None:
        self._robot, self._node, self._executor, self._folder = description.robot, node, executor, folder
        self._clients: dict[str, Any] = {}
        self._current: tuple[ProblemFiles, Request, dict[str, Any]] | None = None
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, command: Sequence[str], parameters: Mapping[str, Any]) -> subprocess.Popen[bytes]:
        file = write_parameter_file(self._folder / f"{name}.yaml", {"/**": dict(parameters)})
        arguments = ["--ros-args", "-r", f"__ns:={self._node.get_namespace()}", "--params-file", str(file)]
        with (self._folder / f"{name}.log").open("wb") as log:
            self.processes[name] = subprocess.Popen(
                [*command, *arguments, "--log-level", "warn", "--disable-external-lib-logs"], stdout=log, stderr=log
            )
        return self.processes[name]

    def _check(self, deadline: float, waiting_for: str) -> None:
        for name, process in self.processes.items():
            if process.poll() is not None:
                log = (self._folder / f"{name}.log").read_text(errors="replace")[-2000:]
                raise MgmpError(f"{name} ended with status {process.returncode}:\n{log}", ErrorCode.CRASH)
        if time.monotonic() > deadline:
            raise MgmpError(f"{waiting_for} did not answer", ErrorCode.COMMUNICATION_FAILURE)

    def client(self, service: Any, name: str) -> Any:
        if name not in self._clients:
            client, deadline = self._node.create_client(service, name), time.monotonic() + _START_UP
            while not client.wait_for_service(0.2):
                self._check(deadline, name)
            self._clients[name] = client
        return self._clients[name]

    def call(self, service: Any, name: str, request: Mapping[str, Any], seconds: float = 0.0) -> tuple[Any, float]:
        """The reply, and how long it took."""
        client, message = self.client(service, name), filled(service.Request(), request)
        began = time.monotonic()
        future = client.call_async(message)
        while not future.done():
            self._check(began + seconds + _OVERRUN, name)
            self._executor.spin_once(0.2)
        return future.result(), time.monotonic() - began

    def _problem(self, files: ProblemFiles) -> tuple[Request, dict[str, Any]]:
        """Give move_group the scene, with the robot at the start, unless it has it already."""
        from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene

        if self._current is None:
            self._matrix = self.call(GetPlanningScene, "get_planning_scene", {})[0].scene.allowed_collision_matrix
        if self._current is None or self._current[0] != files:
            scene = load_scene(self._robot, files.scene)
            with context(str(files.request)):
                scene, request = read_request(scene, read_mapping(files.request))
            # A whole scene without a matrix would drop the SRDF's allowed contacts.
            message = {"allowed_collision_matrix": self._matrix} | scene_message(scene)
            for _ in range(2):  # move_group keeps the old objects until it publishes, or gets another whole scene
                if not self.call(ApplyPlanningScene, "apply_planning_scene", {"scene": message})[0].success:
                    raise InputError(f"move_group refused {files.scene}")
            time.sleep(_SETTLING)
            self._current = files, request, message["robot_state"]
        return self._current[1:]

    def change(self, diff: Mapping[str, Any]) -> float:
        """Apply a scene diff, and say how long that took."""
        from moveit_msgs.srv import ApplyPlanningScene

        return self.call(ApplyPlanningScene, "apply_planning_scene", {"scene": diff})[1]

    def plan(self, files: ProblemFiles, pipeline: str, seconds: float, planner: str = "", attempts: int = 1) -> Outcome:
        """An empty `planner` is the pipeline's default: RRT-Connect for OMPL, `auto` for ours."""
        from moveit_msgs.srv import GetMotionPlan
        from rosidl_runtime_py import message_to_ordereddict

        request, start = self._problem(files)
        request = replace(request, goal=_with_tolerance(request.goal), planner=planner, time=seconds, attempts=attempts)
        message = request_message(request) | {"pipeline_id": pipeline, "start_state": start}
        asked = {"motion_plan_request": message}
        reply, round_trip = self.call(GetMotionPlan, "plan_kinematic_path", asked, seconds)
        response = reply.motion_plan_response
        solved = response.error_code.val == ErrorCode.SUCCESS
        return Outcome(solved, response.planning_time, round_trip, message_to_ordereddict(response))


@contextmanager
def running_move_group(
    urdf: Path | str,
    srdf: Path | str,
    joint_limits: Path | str | None = None,
    pipelines: Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Iterator[MoveGroup]:
    """Start move_group, and the node if `mgmp` is among the pipelines: by default, all that are installed.

    They run on this host alone, in a namespace of their own. `settings` are the node's parameters.
    """
    installed = installed_pipelines()
    pipelines = list(installed if pipelines is None else pipelines)
    if missing := [name for name in pipelines or ["ompl"] if name not in installed]:
        raise InputError(f"the sourced ROS 2 has no MoveIt pipeline {', '.join(missing)}; see docs/moveit.md")
    import rclpy
    from ament_index_python import get_package_prefix
    from moveit_msgs.srv import GetMotionPlan
    from rclpy.executors import SingleThreadedExecutor

    description = Description.load(urdf, srdf, joint_limits)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"  # rclpy takes it from nowhere else
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mgmp_bench_")))
        ros = rclpy.Context()
        ros.init(args=[])
        stack.callback(ros.try_shutdown)
        node = rclpy.create_node("bench", namespace=f"/mgmp_bench_{secrets.token_hex(4)}", context=ros)
        stack.callback(node.destroy_node)
        executor = SingleThreadedExecutor(context=ros)
        executor.add_node(node)
        move_group = MoveGroup(description, node, executor, folder)
        program = Path(get_package_prefix("moveit_ros_move_group"), "lib", "moveit_ros_move_group", "move_group")
        parameters = description.parameters() | pipeline_parameters(pipelines) | {"allow_trajectory_execution": False}
        stack.callback(_stop, move_group.start("move_group", [str(program)], parameters))
        if "mgmp" in pipelines:
            command = [sys.executable, "-c", "from mgmp_planner.ros.node import main; main()"]
            stack.callback(_stop, move_group.start("mgmp_node", command, settings or {}))
            move_group.client(GetMotionPlan, "mgmp_planner/plan_kinematic_path")
        move_group.client(GetMotionPlan, "plan_kinematic_path")
        yield move_group
