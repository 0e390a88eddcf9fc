"""These tests need a sourced ROS 2 with MoveIt. They build this checkout with colcon, and stay on this host."""

import os
import random
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from moveit_stack import ROOT, Client, Process, installed, sourced

HERE = Path(__file__).parent
USERS_PLANNER = """
import numpy as np

def plan(problem):
    yield np.array([problem.start, problem.goals[0]])
"""


def pytest_collection_modifyitems(items):
    for item in items:
        if HERE in item.path.parents:
            item.add_marker(pytest.mark.moveit)
            if not installed("moveit_ros_move_group"):
                item.add_marker(pytest.mark.skip(reason="needs a sourced ROS 2 with MoveIt"))


@pytest.fixture(scope="session")
def isolated():
    """A domain of the tests' own, so that they meet no robot that happens to run on this host."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        patch.setenv("ROS_DOMAIN_ID", str(random.randrange(60, 100)))
        patch.delenv("ROS_STATIC_PEERS", raising=False)
        yield


@pytest.fixture(scope="session")
def workspace(isolated, tmp_path_factory):
    """The environment after `colcon build` and `source install/setup.bash`, with a user's planner installed too."""
    folder = ROOT / "build" / "colcon"  # kept, so that the plugin is compiled only when it changes
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run([sys.executable, "-m", "colcon", "build", "--paths", ROOT], cwd=folder, check=True)
    site = tmp_path_factory.mktemp("site")
    (site / "my_planner.py").write_text(USERS_PLANNER)
    (about := site / "my_planner-1.dist-info").mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: my_planner\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[mgmp_planner.planners]\nstraight = my_planner:plan\n")
    environment = sourced(folder / "install")
    return environment | {"PYTHONPATH": f"{environment['PYTHONPATH']}{os.pathsep}{site}", "ROS_LOG_DIR": str(site)}


@pytest.fixture(scope="session")
def ros(isolated):
    import rclpy

    context = rclpy.Context()
    context.init(args=[])
    yield context
    context.shutdown()


@pytest.fixture(scope="session")
def launch(workspace, ros, tmp_path_factory):
    """Runs `ros2 launch`, and gives a client for it."""

    @contextmanager
    def launched(*arguments, package="mgmp_planner", namespace="", environment=None):
        arguments += (f"namespace:={namespace}",) if namespace else ()
        folder = tmp_path_factory.mktemp("launch")
        process = Process(["ros2", "launch", package, *arguments], environment or workspace, folder)
        with process, Client(ros, namespace, process) as client:
            yield client

    return launched
