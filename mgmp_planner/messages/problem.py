"""Writes a scene and a request as MoveIt messages, which read back as the same problem."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..geometry.poses import pose
from ..geometry.shapes import Box, Cells, Placed
from ..kernels.octree import DEPTH
from ..problem.request import Constraint, CustomConstraint, JointConstraint, PositionConstraint, Request, Seed
from ..scene.objects import OCTOMAP, SceneObject
from ..scene.scene import Scene
from .response import Message, object_message, pose_message, state_message

_OCCUPIED, _INNER = 2, 3  # a child's two bits in OctoMap's binary encoding


def _octree(cubes: Array, resolution: float) -> list[int]:
    """The binary encoding: two bytes for each inner node, depth first."""
    levels = np.round(np.log2(2 * cubes[:, 3] / resolution)).astype(np.int64)
    corners = np.round((cubes[:, :3] - cubes[:, 3:]) / resolution).astype(np.int64) + 2 ** (DEPTH - 1)
    keys = sum((corners[:, axis] >> bit & 1) << (3 * bit + axis) for bit in range(DEPTH) for axis in range(3))
    nodes = []
    for level in range(DEPTH):
        children, first = np.unique(np.asarray(keys)[levels <= level] >> 3 * level, return_index=True)
        codes = np.where(levels[levels <= level][first] == level, _OCCUPIED, _INNER) << 2 * (children & 7)
        parents, owners = np.unique(children >> 3, return_inverse=True)
        nodes.append([parents << 3 * (level + 1), np.full(len(parents), -level), np.bincount(owners, codes)])
    origins, depths, codes = (np.concatenate(column) for column in zip(*nodes, strict=True))
    return codes[np.lexsort((depths, origins))].astype("<u2").view(np.int8).tolist()


def _octomap_message(body: SceneObject, frame: str) -> Message:
    cells = body.shapes[0].shape
    assert isinstance(cells, Cells)
    resolution = float(2 * cells.cubes[:, 3].min())
    tree = {"id": "OcTree", "binary": True, "resolution": resolution, "data": _octree(cells.cubes, resolution)}
    return {"header": {"frame_id": frame}, "origin": pose_message(body.pose), "octomap": tree}


def _cells_as_boxes(body: SceneObject) -> SceneObject:
    """A CollisionObject has no field for cells."""
    shapes: list[Placed] = []
    for shape, at in body.shapes:
        if isinstance(shape, Cells):
            shapes += [Placed(Box(2 * h, 2 * h, 2 * h), at @ pose(centre)) for *centre, h in shape.cubes.tolist()]
        else:
            shapes.append(Placed(shape, at))
    return SceneObject(tuple(shapes), body.pose, body.subframes)


def _matrix_message(scene: Scene) -> Message:
    allowed = scene.allowed
    names = sorted(allowed.names | scene.robot.allowed.names)
    return {
        "entry_names": names,
        "entry_values": [{"enabled": [allowed.allows(a, b) for b in names]} for a in names],
        "default_entry_names": list(allowed.defaults),
        "default_entry_values": list(allowed.defaults.values()),
    }


def scene_message(scene: Scene) -> Message:
    """A whole moveit_msgs/PlanningScene."""
    frame = scene.robot.planning_frame
    objects = [object_message(n, _cells_as_boxes(body), frame) for n, body in scene.objects.items() if n != OCTOMAP]
    octomap = {"octomap": _octomap_message(scene.objects[OCTOMAP], frame)} if OCTOMAP in scene.objects else {}
    message = {
        "robot_model_name": scene.robot.name,
        "robot_state": state_message(scene),
        "fixed_frame_transforms": [
            {
                "header": {"frame_id": name},
                "child_frame_id": frame,
                "transform": pose_message(at, ("translation", "rotation")),
            }
            for name, at in scene.frames.items()
        ],
        "allowed_collision_matrix": scene.allowed.key != scene.robot.allowed.key and _matrix_message(scene),
        "link_padding": [{"link_name": link, "padding": value} for link, value in scene.padding.items()],
        "link_scale": [{"link_name": link, "scale": value} for link, value in scene.scale.items()],
        "world": {"collision_objects": objects, **octomap},
    }
    return {key: value for key, value in message.items() if value}


def _constraint_message(constraint: Constraint) -> tuple[str, Message]:
    if isinstance(constraint, CustomConstraint):
        raise InputError(f"no message can hold the Python constraint {constraint.name}")
    if isinstance(constraint, JointConstraint):
        return "joint_constraints", {
            "joint_name": constraint.joint,
            "position": float(constraint.position),
            "tolerance_below": float(constraint.below),
            "tolerance_above": float(constraint.above),
            "weight": 1.0,
        }
    common: Message = {"header": {"frame_id": constraint.frame}, "link_name": constraint.link, "weight": 1.0}
    if isinstance(constraint, PositionConstraint):
        region = object_message("", SceneObject(tuple(constraint.region), pose()), "")
        return "position_constraints", common | {
            "target_point_offset": dict(zip("xyz", map(float, constraint.offset), strict=True)),
            "constraint_region": {key: value for key, value in region.items() if key not in ("id", "header", "pose")},
        }
    return "orientation_constraints", common | {
        "orientation": dict(zip("xyzw", map(float, constraint.orientation), strict=True)),
        **{f"absolute_{a}_axis_tolerance": float(t) for a, t in zip("xyz", constraint.tolerances, strict=True)},
        "parameterization": int(constraint.rotation_vector),
    }


def constraints_message(constraints: Sequence[Constraint]) -> Message:
    """A moveit_msgs/Constraints."""
    message: Message = {}
    for key, entry in map(_constraint_message, constraints):
        message.setdefault(key, []).append(entry)
    return message


def seed_message(seed: Seed) -> Message:
    points = [{"positions": q} for q in seed.waypoints.tolist()]
    return {"joint_trajectory": [{"joint_names": list(seed.joints), "points": points}]}


def request_message(request: Request) -> Message:
    """A moveit_msgs/MotionPlanRequest, whose start state is a diff on the scene's."""
    if request.costs:
        raise InputError(f"no message can hold the Python cost {request.costs[0].name}")
    start = {"name": list(request.start), "position": list(map(float, request.start.values()))}
    message = {
        "group_name": request.group,
        "planner_id": request.planner,
        "allowed_planning_time": min(float(request.time), 1e9),
        "num_planning_attempts": request.attempts,
        "max_velocity_scaling_factor": float(request.velocity_scaling),
        "max_acceleration_scaling_factor": float(request.acceleration_scaling),
        "max_cartesian_speed": float(request.max_link_speed),
        "cartesian_speed_limited_link": request.speed_limited_link,
        "start_state": {"joint_state": start, "is_diff": True} if request.start else None,
        "goal_constraints": [constraints_message(goal) for goal in (request.goal, *request.alternatives)],
        "path_constraints": constraints_message(request.path_constraints),
        "reference_trajectories": list(map(seed_message, request.seeds)),
    }
    return {key: value for key, value in message.items() if value}
