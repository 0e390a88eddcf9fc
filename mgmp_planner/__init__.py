"""Certified, timed motions for robot arms. See docs/python-api.md.

Names load on first use, so that a launch file or `mgmp --help` never waits for the kernels.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_EXPORTS = {
    "errors": "ErrorCode InputError MgmpError PlanningError",
    "geometry.mesh_files": "read_mesh",
    "geometry.poses": "pose pose_from_rpy",
    "geometry.shapes": "Box Cells Cone Cylinder Mesh Placed Plane Sphere",
    "messages.request": "read_request",
    "messages.response": "response_message",
    "messages.scene": "apply_scene load_scene",
    "pipeline": "Response plan",
    "planners.registry": "planner_ids register_planner",
    "problem.budget": "Budget",
    "problem.problem": "Path Problem Progress",
    "problem.request": "Cost CustomConstraint JointConstraint OrientationConstraint PositionConstraint Request Seed"
    " joint_goal pose_goal position_goal",
    "problem.space": "Space",
    "robot.load": "bundled_robot load_robot",
    "robot.model": "Robot",
    "route_repair": "repair",
    "scene.scene": "Scene",
    "settings": "Settings",
    "trajectory.trajectory": "Trajectory",
    "warm": "warm_up",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = list(_MODULES)

if TYPE_CHECKING:
    from .errors import ErrorCode, InputError, MgmpError, PlanningError
    from .geometry.mesh_files import read_mesh
    from .geometry.poses import pose, pose_from_rpy
    from .geometry.shapes import Box, Cells, Cone, Cylinder, Mesh, Placed, Plane, Sphere
    from .messages.request import read_request
    from .messages.response import response_message
    from .messages.scene import apply_scene, load_scene
    from .pipeline import Response, plan
    from .planners.registry import planner_ids, register_planner
    from .problem.budget import Budget
    from .problem.problem import Path, Problem, Progress
    from .problem.request import (
        Cost,
        CustomConstraint,
        JointConstraint,
        OrientationConstraint,
        PositionConstraint,
        Request,
        Seed,
        joint_goal,
        pose_goal,
        position_goal,
    )
    from .problem.space import Space
    from .robot.load import bundled_robot, load_robot
    from .robot.model import Robot
    from .route_repair import repair
    from .scene.scene import Scene
    from .settings import Settings
    from .trajectory.trajectory import Trajectory
    from .warm import warm_up


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
