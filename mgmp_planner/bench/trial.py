"""A client with nodes of its own to talk to, apart from any real robot: for benchmarks and tests."""

import os
import secrets
import signal
import subprocess
import sys
from pathlib import Path
from typing import IO, Any

import rclpy
import yaml
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.qos import QoSProfile

from ..ros.calls import Errand, call, wait_until
from ..ros.process import Spinner

STARTUP_SECONDS = 1200.0  # a first start compiles the kernels
PATIENCE = 30.0
_DEEP = QoSProfile(depth=1024)


class Trial:
    """Everything stays on this machine, in a domain and a namespace of its own."""

    def __init__(self) -> None:
        os.environ |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
        self.domain, self.namespace = 1 + secrets.randbelow(100), f"/trial_{secrets.token_hex(4)}"
        self.context, self.processes = rclpy.Context(), list[subprocess.Popen[bytes]]()
        self.context.init(domain_id=self.domain)
        self._spinning: dict[Any, Spinner] = {}
        self._clients: dict[str, Any] = {}
        self.node = self.add_node("client")

    def __enter__(self) -> "Trial":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.send_signal(signal.SIGINT)
        for process in self.processes:
            if not wait_until(lambda: process.poll() is not None, 10.0):  # noqa: B023
                process.kill()
        for node in list(self._spinning):
            self.remove_node(node)
        self.context.shutdown()

    def add_node(self, name: str, **arguments: Any) -> Any:
        """A node in this process, with an executor of its own."""
        node = rclpy.create_node(name, namespace=self.namespace, context=self.context, **arguments)
        self._spinning[node] = Spinner(node)
        self._spinning[node].start()
        return node

    def remove_node(self, node: Any) -> None:
        self._spinning.pop(node).close()

    def start(
        self, module: str = "mgmp_planner.ros.node", *words: str, log: IO[bytes] | None = None, **parameters: Any
    ) -> "subprocess.Popen[bytes]":
        """Run a module as a node in a process of its own."""
        command = [sys.executable, "-m", module, *words, "--ros-args", "-r", f"__ns:={self.namespace}"]
        for name, value in parameters.items():
            text = yaml.safe_dump(
                [str(value) if isinstance(value, Path) else value], default_flow_style=True, width=1e9
            )
            command += ["-p", f"{name}:={text.strip()[1:-1]}"]
        paths = os.pathsep.join(filter(None, sys.path))
        environment = os.environ | {"ROS_DOMAIN_ID": str(self.domain), "PYTHONPATH": paths}
        self.processes.append(subprocess.Popen(command, env=environment, stderr=log))
        return self.processes[-1]

    def client(self, kind: Any, name: str) -> Any:
        """Of a service or an action, once its server is there."""
        is_action = hasattr(kind, "Goal")
        if name not in self._clients:
            self._clients[name] = (
                ActionClient(self.node, kind, name, goal_service_qos_profile=_DEEP, result_service_qos_profile=_DEEP)
                if is_action
                else self.node.create_client(kind, name, qos_profile=_DEEP)
            )
            self.node.executor.wake()
        client = self._clients[name]
        ready = client.server_is_ready if is_action else client.service_is_ready
        wait_until(lambda: ready() or (self.processes and self.processes[-1].poll() is not None), STARTUP_SECONDS)
        if not ready():
            raise TimeoutError(f"{name} did not come up")
        return client

    def publisher(self, topic: str, first: Any, seconds: float = 10.0) -> Any:
        """One whose first message its subscriber has acknowledged. Until then, a request could overtake it."""
        publisher = self.node.create_publisher(type(first), topic, _DEEP)
        if not wait_until(publisher.get_subscription_count, seconds):
            raise TimeoutError(f"nothing listens to {topic}")
        publisher.publish(first)
        if not publisher.wait_for_all_acked(Duration(seconds=seconds)):
            raise TimeoutError(f"the first message on {topic} was not acknowledged")
        return publisher

    def call(self, kind: Any, name: str, request: Any) -> Any:
        return call(self.client(kind, name), request, PATIENCE)

    def send(self, kind: Any, name: str, goal: Any) -> Errand:
        return Errand(self.node, self.client(kind, name), goal)

    def act(self, kind: Any, name: str, goal: Any) -> Any:
        errand = self.send(kind, name, goal)
        if not errand.ended.wait(PATIENCE):
            raise TimeoutError(f"{name} does not answer")
        return errand.result


def resident_bytes(process: "subprocess.Popen[bytes]") -> int:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
