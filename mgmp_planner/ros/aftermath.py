"""What follows a reply, on one thread of its own: drawing the plan, and saving a failed problem."""

import logging
import queue
import secrets
import shlex
import time
from pathlib import Path
from typing import Any

from moveit_msgs.msg import DisplayTrajectory
from rclpy.node import Node
from visualization_msgs.msg import MarkerArray

from ..errors import ErrorCode, MgmpError
from ..messages.response import state_message, trajectory_message
from ..pipeline import Response
from ..problem.space import Space
from ..problem_files import problem_documents, write_response
from ..storage import write_text
from ..writing import write_mapping
from .convert import filled
from .description import Description, Published
from .markers import markers
from .mesh_replies import deferred_mesh, send_meshes_in_place
from .options import Options
from .parameters import Declared
from .planning import Inquiry, is_whole
from .process import in_background

MOST_SAVED = 200  # in one run, so that a client in a loop cannot fill the disk
_log = logging.getLogger(__name__)


def _robot_words(description: Description, folder: Path) -> list[str]:
    if not isinstance(origin := description.origin, Published):
        files = {key: value if key == "robot" else str(Path(value).resolve()) for key, value in origin.items()}
        return [word for key, value in files.items() for word in (f"--{key.replace('_', '-')}", value)]
    write_text(folder / "robot.urdf", origin.urdf)
    write_text(folder / "robot.srdf", origin.srdf)
    write_mapping(folder / "joint_limits.yaml", origin.joint_limits)
    return ["--urdf", "robot.urdf", "--srdf", "robot.srdf", "--joint-limits", "joint_limits.yaml"]


def save_failure(folder: Path, description: Description, inquiry: Inquiry, response: Response) -> None:
    """command.txt comes last, so a folder that has it is whole."""
    assert inquiry.problem is not None
    words = ["mgmp", "plan", *_robot_words(description, folder)]
    for name, document in problem_documents(*inquiry.problem, inquiry.settings).items():
        write_mapping(folder / name, document)
        words += [f"--{Path(name).stem}", name]
    write_response(folder / "response.json", response)
    write_text(folder / "command.txt", shlex.join(words) + "\n")


class Aftermath:
    def __init__(self, node: Node, options: Declared[Options]) -> None:
        self._options, self._saved = options, 0
        self._markers = node.create_publisher(MarkerArray, "~/markers", 2)
        topic = options.value.beside_move_group("display_planned_path")
        send_meshes_in_place(DisplayTrajectory, "trajectory_start")
        self._display = node.create_publisher(DisplayTrajectory, topic, 2)
        self._latest: list[tuple[Inquiry, Response]] = []  # to be drawn; only the newest is worth it
        self._chores: queue.SimpleQueue[Any] = queue.SimpleQueue()
        in_background(self._work)

    def add(self, description: Description, inquiry: Inquiry, response: Response) -> None:
        if inquiry.problem is None:  # it could not be read, and the reply says why
            return
        folder = self._options.value.save_failures
        if folder and not response and response.code != ErrorCode.PREEMPTED:
            self._saved += 1
            if self._saved <= MOST_SAVED:
                place = Path(folder).expanduser() / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
                self._chores.put(lambda: self._save(place, description, inquiry, response))
            elif self._saved == MOST_SAVED + 1:
                _log.warning("%d failed problems have been saved; no more will be until a restart", MOST_SAVED)
        if self._markers.get_subscription_count() or self._display.get_subscription_count():
            self._latest[:] = [(inquiry, response)]
            self._chores.put(self._draw)

    def _work(self) -> None:
        while True:
            try:
                self._chores.get()()
            except MgmpError as error:
                _log.error("%s", error)
            except Exception:
                _log.exception("a plan could not be drawn or saved")

    def _save(self, folder: Path, description: Description, inquiry: Inquiry, response: Response) -> None:
        save_failure(folder, description, inquiry, response)
        _log.info("saved a failed problem in %s", folder)

    def _draw(self) -> None:
        if not self._latest:
            return
        inquiry, response = self._latest.pop()
        assert inquiry.problem is not None
        scene, request = inquiry.problem
        if self._markers.get_subscription_count():
            space, spheres = Space(scene, request.group), self._options.value.show_spheres
            self._markers.publish(markers(space, response.trajectory, inquiry.candidates, spheres))
        if response and not is_whole(inquiry.scene_message):  # move_group displays those that it asked for
            display = {
                "model_id": scene.robot.name,
                "trajectory_start": state_message(scene, deferred_mesh),
                "trajectory": [{"joint_trajectory": trajectory_message(response.trajectory)}],
            }
            self._display.publish(filled(DisplayTrajectory(), display))
