"""Writes core types as MoveIt messages, in plain dictionaries by the messages' field names."""

from collections.abc import Callable
from typing import Any

from ..arrays import Array
from ..geometry.poses import quaternion
from ..geometry.shapes import Mesh, Plane
from ..pipeline import Response
from ..scene.objects import SceneObject
from ..scene.scene import Scene
from ..trajectory.trajectory import Trajectory
from .geometry import PRIMITIVES

Message = dict[str, Any]
MeshWriter = Callable[[Mesh], Message]
FORMAT_VERSION = 1  # of a saved response
_PRIMITIVE_CODES = {kind: code for code, (kind, _) in PRIMITIVES.items()}


def pose_message(pose: Array, keys: tuple[str, str] = ("position", "orientation")) -> Message:
    parts = dict(zip("xyz", pose[:3, 3].tolist(), strict=True)), dict(zip("xyzw", quaternion(pose), strict=True))
    return dict(zip(keys, parts, strict=True))


def mesh_message(mesh: Mesh) -> Message:
    vertices = [dict(zip("xyz", vertex, strict=True)) for vertex in mesh.vertices.tolist()]
    return {"triangles": [{"vertex_indices": face} for face in mesh.faces.tolist()], "vertices": vertices}


def object_message(name: str, body: SceneObject, frame: str, write_mesh: MeshWriter = mesh_message) -> Message:
    """A moveit_msgs/CollisionObject that adds the object."""
    message: Message = {"id": name, "header": {"frame_id": frame}, "pose": pose_message(body.pose)}
    for shape, at in body.shapes:
        entry: Message
        if isinstance(shape, Mesh):
            lists, entry = ("meshes", "mesh_poses"), write_mesh(shape)
        else:
            sizes = list(map(float, vars(shape).values()))
            lists = ("planes", "plane_poses") if isinstance(shape, Plane) else ("primitives", "primitive_poses")
            entry = (
                {"coef": sizes}
                if isinstance(shape, Plane)
                else {"type": _PRIMITIVE_CODES[type(shape)], "dimensions": sizes}
            )
        message.setdefault(lists[0], []).append(entry)
        message.setdefault(lists[1], []).append(pose_message(at))
    if body.subframes:
        message |= {
            "subframe_names": list(body.subframes),
            "subframe_poses": list(map(pose_message, body.subframes.values())),
        }
    return message


def state_message(scene: Scene, write_mesh: MeshWriter = mesh_message) -> Message:
    """A whole moveit_msgs/RobotState."""
    message: Message = {
        "joint_state": {"name": list(scene.positions), "position": list(scene.positions.values())},
        "attached_collision_objects": [
            {
                "link_name": held.link,
                "object": object_message(name, held.body, held.link, write_mesh),
                "touch_links": sorted(held.touch_links),
            }
            for name, held in scene.attached.items()
        ],
    }
    if (virtual := scene.robot.virtual_joint) and virtual.kind != "fixed":
        message["multi_dof_joint_state"] = {
            "header": {"frame_id": scene.robot.planning_frame},
            "joint_names": [virtual.name],
            "transforms": [pose_message(scene.base, ("translation", "rotation"))],
        }
    return message


def time_message(nanoseconds: int) -> dict[str, int]:
    """A Time or a Duration."""
    return {"sec": nanoseconds // 10**9, "nanosec": nanoseconds % 10**9}


def trajectory_message(trajectory: Trajectory | None) -> Message:
    """A trajectory_msgs/JointTrajectory."""
    if trajectory is None:
        return {"joint_names": [], "points": []}
    points = [
        {"positions": q, "velocities": v, "accelerations": a, "time_from_start": time_message(time)}
        for time, (q, v, a) in zip(trajectory.nanoseconds.tolist(), trajectory.knots.tolist(), strict=True)
    ]
    return {"joint_names": list(trajectory.joints), "points": points}


def response_message(response: Response, write_mesh: MeshWriter = mesh_message) -> Message:
    """A moveit_msgs/MotionPlanResponse."""
    return {
        "error_code": {"val": int(response.code), "message": response.message, "source": "mgmp_planner"},
        "group_name": response.group,
        "planning_time": response.planning_time,
        "trajectory_start": state_message(response.start, write_mesh) if response.start else {},
        "trajectory": {"joint_trajectory": trajectory_message(response.trajectory)},
    }


def response_document(response: Response) -> Message:
    """What is saved: the message, with what the message has no field for."""
    return {
        "format_version": FORMAT_VERSION,
        "planner": response.planner,
        "stages": response.stages,
    } | response_message(response)
