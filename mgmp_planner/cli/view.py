"""`mgmp view`."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import context
from ..extras import import_extra
from .episodes import add_trajectory_option, saved_episode, scene_from
from .options import add_planning_options, add_robot_options, robot_from, settings_from
from .problem import add_problem_options, has_goal
from .request import request_from

if TYPE_CHECKING:
    from ..problem.request import Request
    from ..robot.model import Robot
    from ..scene.scene import Scene
    from ..viewer import Viewer

ATTEMPTS = 2  # with one, MGMP stops at its first free route, and there is little search to see


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("viewer").add_argument
    add("--host", default="127.0.0.1", metavar="ADDRESS", help="to listen on. Default: this machine alone")
    add("--port", type=int, default=8080, metavar="N", help="Default: 8080, or any other if that is taken")
    add("--save-to", type=Path, default=Path("out"), metavar="FOLDER", help="where Save makes folders. Default: out")
    add_trajectory_option(parser)
    add_robot_options(parser)
    add_problem_options(parser)
    add_planning_options(parser)


def _problem(robot: "Robot", arguments: argparse.Namespace) -> tuple["Scene", "Request"]:
    """With no goal, the arm is asked to stay where it is."""
    from ..answer import is_ompl_planner
    from ..messages.problem import constraints_message
    from ..messages.request import read_request
    from ..messages.state import apply_robot_state
    from ..problem.request import joint_goal

    if not (arguments.group or has_goal(arguments)):
        arms = sorted(robot.groups.values(), key=lambda group: (not group.joints, len(group.joints) < 3))
        arguments.group = arms[0].name if arms else None
    scene, message = scene_from(robot, arguments), request_from(robot, arguments)
    message.setdefault("num_planning_attempts", 1 if arguments.request else ATTEMPTS)
    with context(str(arguments.request or "request")):
        if not has_goal(arguments):
            start = apply_robot_state(scene, message.get("start_state"), in_request=True).positions
            here = {name: start[name] for name in robot.group(arguments.group).joints}
            message["goal_constraints"] = [constraints_message(joint_goal(here))]
        scene, request = read_request(scene, message)
    planner = arguments.planner or ("auto" if is_ompl_planner(request.planner) else request.planner)
    return scene, replace(request, planner=planner)


def viewer_from(arguments: argparse.Namespace) -> "Viewer":
    from ..problem.request import Request, joint_goal
    from ..viewer import Viewer
    from ..warm import warm_up

    robot, settings = robot_from(arguments), settings_from(arguments)
    loaded = saved_episode(robot, arguments) if arguments.trajectory else None
    if loaded and (motion := loaded.trajectory):
        goal = joint_goal(dict(zip(motion.joints, motion.positions[-1].tolist(), strict=True)))
        request = _problem(robot, arguments)[1] if arguments.request else Request(loaded.group, goal, attempts=ATTEMPTS)
        scene = loaded.scene
    else:
        scene, request = _problem(robot, arguments)
    request = request if arguments.time is None else replace(request, time=arguments.time)
    warm_up(robot, [request.planner], settings)
    return Viewer(scene, request, settings, arguments.host, arguments.port, arguments.save_to, loaded)


def run(arguments: argparse.Namespace) -> int:
    import_extra("viser", "viewer")  # before any wait for the compiler
    viewer = viewer_from(arguments)
    if not viewer.server.on_loopback:
        print(f"mgmp: whoever reaches {arguments.host} can see the scene and save to the disk", file=sys.stderr)
    print(f"open {viewer.server.url} in a browser; Ctrl-C ends the viewer", flush=True)
    viewer.run()
    return 0
