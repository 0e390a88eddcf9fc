"""Measures the node over ROS: its overhead, its deadlines, its answers under load, and its memory.

python -m mgmp_planner.bench.service [--requests N]
"""

import argparse
import gc
import itertools
import math
import random
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import rclpy
import trimesh
from moveit_msgs.action import MoveGroup
from moveit_msgs.msg import PlanningScene
from moveit_msgs.srv import GetMotionPlan
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.serialization import deserialize_message, serialize_message
from tqdm import trange

from ..errors import ErrorCode, MgmpError
from ..geometry.shapes import Box, Mesh
from ..messages.problem import request_message, scene_message
from ..messages.response import state_message
from ..pipeline import plan
from ..planners.registry import BUILT_IN
from ..problem.request import JointConstraint, Request, joint_goal
from ..robot.load import bundled_robot
from ..ros.calls import Errand, wait_until
from ..ros.convert import filled
from ..ros.kept_worlds import LABEL
from ..scene.scene import Scene
from .large_inputs import IN_THE_WAY, boulder
from .table import figure, table
from .trial import PATIENCE, Trial, resident_bytes

PLAN, MOVE, BARE = "mgmp_planner/plan_kinematic_path", "mgmp_planner/move_action", "bare"
_START = {f"lbr_A{i}": value for i, value in enumerate([-1.0, 0.9, 0.0, -1.0, 0.0, 0.6, 0.0], 1)}
_ACROSS = Request("arm", joint_goal(_START | {"lbr_A1": 1.0}), start=_START, time=20.0)


class Overhead(NamedTuple):
    """Median seconds."""

    service: float
    planning: float  # the same problem through the Python API
    bare: float  # an rclpy service that gets the same request and gives the same reply


class Load(NamedTuple):
    replies: int
    unlike_any_solo_answer: int
    scenes_planned_on: int
    seconds: float


def _call(request: Request) -> Any:
    return filled(GetMotionPlan.Request(), {"motion_plan_request": request_message(request)})


def _serve_bare(reply: Path) -> None:
    rclpy.init()
    node, response = rclpy.create_node(BARE), deserialize_message(reply.read_bytes(), GetMotionPlan.Response)
    node.create_service(GetMotionPlan, BARE, lambda *_: response)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    executor.spin()


class ServiceBench:
    """The node with the Kuka, in a process of its own, and clients in this one."""

    def __init__(self, trial: Trial, **parameters: Any) -> None:
        self._trial, self._empty = trial, Scene(bundled_robot("kuka"), _START)
        self.process = trial.start(robot="kuka", move_group="", **parameters)
        trial.client(GetMotionPlan, PLAN)
        self._scenes = trial.publisher("planning_scene", filled(PlanningScene(), scene_message(self._empty)), PATIENCE)

    def _posts(self, variant: int) -> Scene:
        """Two that move at once, so that half a change would give another answer."""
        scene = self._empty.with_object("left", Box(0.1, 0.1, 0.6 + 0.05 * variant), (0.62, 0.2, 0.3))
        return scene.with_object("right", Box(0.1, 0.1, 0.8 - 0.05 * variant), (0.62, -0.2, 0.3))

    def _show(self, scene: Scene) -> None:
        self._scenes.publish(filled(PlanningScene(), scene_message(scene)))

    def _timed(self, name: str, call: Any) -> tuple[Any, float]:
        began = time.perf_counter()
        reply = self._trial.call(GetMotionPlan, name, call)
        return reply, time.perf_counter() - began

    def _motion(self, call: Any) -> bytes:
        response = self._trial.call(GetMotionPlan, PLAN, call).motion_plan_response
        if response.error_code.val != ErrorCode.SUCCESS:
            raise MgmpError(response.error_code.message)
        return np.array([point.positions for point in response.trajectory.joint_trajectory.points]).tobytes()

    def round_trips(self, scene: Scene, request: Request, changes: Iterable[Any]) -> Iterator[float]:
        """Seconds from publishing the scene, and then each change or None, until a reply that has seen it.

        NaN for a failure. Each message nudges the start, which the reply then shows.
        """
        call, nudged = _call(replace(request, start={})), list(scene.positions)[-1]
        for message in itertools.chain([scene_message(scene)], changes):
            if message:
                start = scene.with_positions({nudged: scene.positions[nudged] + 1e-6 * random.random()})
                state = state_message(start)
                data = serialize_message(filled(PlanningScene(), message | {"robot_state": state}))
            began, reply = time.perf_counter(), None
            if message:
                self._scenes.publish(data)
            while not reply or list(reply.trajectory_start.joint_state.position) != state["joint_state"]["position"]:
                reply = self._trial.call(GetMotionPlan, PLAN, call).motion_plan_response
                if time.perf_counter() > began + PATIENCE:
                    raise MgmpError(f"the node did not take the scene: {reply.error_code.message}")
            yield time.perf_counter() - began if reply.error_code.val == ErrorCode.SUCCESS else math.nan

    def overhead(self, calls: int) -> Overhead:
        self._show(scene := self._posts(0))
        self._motion(call := _call(_ACROSS))
        rows = []
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "reply")).write_bytes(serialize_message(self._timed(PLAN, call)[0]))
            self._trial.start(__spec__.name, "--bare", str(file))
            self._trial.client(GetMotionPlan, BARE)
        for _ in range(calls):
            rows.append((self._timed(PLAN, call)[1], plan(scene, _ACROSS).planning_time, self._timed(BARE, call)[1]))
        return Overhead(*np.median(rows, axis=0))

    def lateness(self, planner: str, seconds: float, calls: int) -> list[float]:
        """How long after the time allowed each reply came, for a goal that is walled off."""
        self._show(self._empty.with_object("wall", Box(3.0, 0.02, 3.0), (1.7, 0.0, 0.0)))
        held = [JointConstraint(name, _START[name], 0.05, 0.05) for name in ("lbr_A2", "lbr_A3", "lbr_A4")]
        call = _call(replace(_ACROSS, planner=planner, time=seconds, path_constraints=held))
        return [self._timed(PLAN, call)[1] - seconds for _ in range(calls)]

    def lateness_beside_mesh(self, triangles: int, as_goal: bool, calls: int = 50) -> tuple[float, float]:
        """While a new mesh comes as a scene change or in a goal, and all requests have 20 ms.

        Gives how late the latest of the other replies is, and the goal's own from its acceptance; NaN if none is sent.
        """
        self._show(self._empty)
        self._motion(_call(_ACROSS))
        scene = self._empty.with_object("boulder", Mesh(*boulder(triangles, time.time())), IN_THE_WAY)
        call, message = _call(replace(_ACROSS, time=0.02)), filled(PlanningScene(), scene_message(scene))
        gc.collect()  # or this client would pause to walk the message's objects

        def own_lateness(errand: Errand) -> float:
            wait_until(lambda: errand.accepted, PATIENCE, 0.001)
            began = time.perf_counter()
            errand.ended.wait(PATIENCE)
            return time.perf_counter() - began - 0.02

        with ThreadPoolExecutor(1) as pool:
            if as_goal:
                goal = MoveGroup.Goal(request=call.motion_plan_request)
                goal.planning_options.plan_only, goal.planning_options.planning_scene_diff = True, message
                (errand := self._trial.send(MoveGroup, MOVE, goal)).sent.wait()
                own = pool.submit(own_lateness, errand)
            else:
                self._scenes.publish(message)
            others = max(self._timed(PLAN, call)[1] for _ in range(calls)) - 0.02
            return others, own.result() if as_goal else math.nan

    def load(self, clients: int, calls: int, variants: int = 4) -> Load:
        """Each client has a goal of its own, and asks `calls` times while the scene changes at 30 Hz."""
        goals = [_START | {"lbr_A1": 1.0, "lbr_A7": 0.1 * client} for client in range(clients)]
        requests = [_call(replace(_ACROSS, goal=joint_goal(goal))) for goal in goals]
        scenes, solo, done = list(map(self._posts, range(variants))), dict[tuple[int, bytes], int](), threading.Event()
        for variant, scene in enumerate(scenes):
            self._show(scene)
            solo |= {(client, self._motion(request)): variant for client, request in enumerate(requests)}

        def change() -> None:
            for scene in itertools.takewhile(lambda _: not done.wait(1 / 30), itertools.cycle(scenes)):
                diff = {"is_diff": True, "robot_state": {"is_diff": True}, "world": scene_message(scene)["world"]}
                self._scenes.publish(filled(PlanningScene(), diff))

        def ask(client: int) -> list[int | None]:
            return [solo.get((client, self._motion(requests[client]))) for _ in range(calls)]

        with ThreadPoolExecutor(clients + 1) as pool:
            changing, began = pool.submit(change), time.perf_counter()
            try:
                seen = list(itertools.chain.from_iterable(pool.map(ask, range(clients))))
            finally:
                done.set()
            changing.result()
        return Load(len(seen), seen.count(None), len(set(seen) - {None}), time.perf_counter() - began)

    def memory(self, requests: int, readings: int = 10) -> Iterator[tuple[int, int]]:
        """Requests so far, and resident bytes. Each has a new mesh; one in ten comes as from a new plugin."""
        rng, ball = np.random.default_rng(0), trimesh.creation.icosphere(1, 0.1)
        call = _call(replace(_ACROSS, goal=joint_goal(_START | {"lbr_A1": -0.9})))
        for index in trange(1, requests + 1, unit="request", disable=None, leave=False):
            mesh = Mesh(ball.vertices * rng.uniform(0.8, 1.2, (len(ball.vertices), 1)), ball.faces)
            scene = self._empty.with_object(f"mesh {index}", mesh, (0.55, -0.2, 0.45))
            if index % 10:
                self._show(scene)
                self._motion(call)
            else:
                message = scene_message(scene) | {"name": f"{LABEL} client-{index} 0 1"}
                options = {"plan_only": True, "planning_scene_diff": message}
                goal = filled(MoveGroup.Goal(request=call.motion_plan_request), {"planning_options": options})
                if (code := self._trial.act(MoveGroup, MOVE, goal).error_code).val != ErrorCode.SUCCESS:
                    raise MgmpError(code.message)
            if index % max(requests // readings, 1) == 0:
                yield index, resident_bytes(self.process)


def report(requests: int) -> Iterator[str]:
    with Trial() as trial:
        bench = ServiceBench(trial)
        service, planning, bare = (1e3 * seconds for seconds in bench.overhead(500))
        row = [figure([value]) for value in (service, planning, bare, (service - planning) / bare)]
        yield table(["service ms", "planning ms", "bare rclpy ms", "overhead over bare"], [row])
        rows = [
            [name, *(figure([1e3 * max(bench.lateness(name, seconds, 20))]) for seconds in (0.02, 0.2))]
            for name in BUILT_IN
        ]
        yield table(["latest of 20 replies, ms after", "20 ms", "200 ms"], rows)
        runs = np.array([[bench.lateness_beside_mesh(500_000, as_goal) for as_goal in (False, True)] for _ in range(5)])
        (beside_topic, _), (beside_goal, own) = 1e3 * runs.max(axis=0)
        row = ["500,000 triangles", *(figure([value]) for value in (beside_topic, beside_goal, own))]
        yield table(["latest reply, ms after 20 ms", "beside a scene change", "beside a goal", "to that goal"], [row])
        load = bench.load(16, 100)
        yield table([name.replace("_", " ") for name in Load._fields], [[*load[:-1], figure([load.seconds])]])
        yield table(["requests", "resident MB"], [[count, size // 10**6] for count, size in bench.memory(requests)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--requests", type=int, default=50_000, help="for the memory run")
    parser.add_argument("--bare", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args(rclpy.utilities.remove_ros_args()[1:])
    if arguments.bare:
        with suppress(KeyboardInterrupt, ExternalShutdownException):
            _serve_bare(arguments.bare)
        return
    for text in report(arguments.requests):
        print(text, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
