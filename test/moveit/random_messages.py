"""Seeded random scene diffs and constraints, as messages that MoveIt accepts."""

import numpy as np
import trimesh
from random_problems import random_pose

import mgmp_planner as mp
from mgmp_planner.messages.problem import constraints_message, scene_message
from mgmp_planner.messages.response import object_message, pose_message
from mgmp_planner.scene.objects import OCTOMAP, SceneObject

ADD, REMOVE, APPEND, MOVE = (bytes([code]) for code in range(4))


def pick(rng, choices):
    return list(choices)[rng.integers(len(choices))]


def _shape(rng, size):
    kind, (a, b, c) = rng.integers(6), rng.uniform(0.2, 1.0, 3) * size
    if kind == 4:
        return mp.Mesh(rng.normal(0, size / 2, (5, 3)), [[0, 1, 2], [1, 2, 3], [2, 3, 4]])
    if kind == 5:
        hull = trimesh.convex.convex_hull(rng.normal(0, size / 3, (12, 3)))
        return mp.Mesh(hull.vertices, hull.faces)
    return (mp.Box(a, b, c), mp.Sphere(a / 2), mp.Cylinder(a, b / 2), mp.Cone(a, b / 2))[kind]


def _near(rng, spread):
    return random_pose(rng, rng.normal(0, spread, 3))


def _body(rng, name, frame, at, size):
    shapes = tuple(mp.Placed(_shape(rng, size), _near(rng, size / 3)) for _ in range(rng.integers(1, 3)))
    if rng.random() < 0.3:  # the older way, with no pose of the object's own
        shapes, at = tuple(mp.Placed(shape, at @ offset) for shape, offset in shapes), mp.pose()
    subframes = {"tip": _near(rng, 0.1)} if rng.random() < 0.5 else {}
    return object_message(name, SceneObject(shapes, at, subframes), frame)


def frame_names(scene):
    bodies = {**scene.objects, **{name: held.body for name, held in scene.attached.items()}}
    bodies.pop(OCTOMAP, None)
    return [*bodies, *(f"{name}/{part}" for name, body in bodies.items() for part in body.subframes), *scene.frames]


def _somewhere(rng, scene):
    """A frame, and a pose in it that is within the arm's reach."""
    frame = pick(
        rng, pick(rng, [[scene.robot.planning_frame], scene.robot.links, frame_names(scene) or scene.robot.links])
    )
    direction = rng.normal(size=3)
    position = np.array([0, 0, 0.4]) + direction / np.linalg.norm(direction) * rng.uniform(0.55, 1.1)
    return frame, np.linalg.inv(scene.frame_pose(frame)) @ random_pose(rng, position)


def _world(*objects):
    return {"world": {"collision_objects": list(objects)}}


def _attached(link, body, touching=()):
    entry = {"link_name": link, "object": body, "touch_links": list(touching)}
    return {"robot_state": {"attached_collision_objects": [entry]}}


def random_diff(rng, scene, group):
    """One change of a random kind. No planes: FCL 0.7, in MoveIt, misjudges a cylinder against one."""
    robot, things = scene.robot, [name for name in scene.objects if name != OCTOMAP]
    links, tip, (frame, at) = list(robot.solids), pick(rng, robot.groups[group].tips), _somewhere(rng, scene)
    fresh = f"thing{rng.integers(10**6)}"
    touching = [link for link in links if np.linalg.norm((scene.frame_pose(link) - scene.frame_pose(tip))[:3, 3]) < 0.3]
    kinds = ["add", "add", "add", "hold", "state", "padding", "frame", "octomap", "allow"]
    kinds += ["replace", "append", "move", "remove", "attach"] if things else []
    kinds += ["detach", "extend"] if scene.attached else []
    kind = pick(rng, kinds)
    if kind in ("add", "replace", "append"):
        name = fresh if kind == "add" else pick(rng, things)
        if kind == "replace" and frame.startswith(name):  # MoveIt removes the object first, and then lacks the frame
            frame, at = robot.planning_frame, scene.frame_pose(frame) @ at
        body = _body(rng, name, frame, at, 0.3)
        return kind, _world(body | {"operation": APPEND if kind == "append" else ADD})
    if kind == "move":
        return kind, _world(
            {"id": pick(rng, things), "operation": MOVE, "header": {"frame_id": frame}, "pose": pose_message(at)}
        )
    if kind == "remove":
        return kind, _world({"id": pick(rng, things), "operation": REMOVE})
    if kind == "hold":
        return kind, _attached(tip, _body(rng, fresh, tip, random_pose(rng, (0, 0, 0.15)), 0.1), touching)
    if kind == "attach":
        return kind, _attached(tip, {"id": pick(rng, things), "operation": ADD}, touching)
    if kind in ("detach", "extend"):
        name = pick(rng, scene.attached)
        link = scene.attached[name].link
        more = _body(rng, name, link, random_pose(rng, (0, 0, 0.15)), 0.1) | {"operation": APPEND}
        return kind, _attached(link, more if kind == "extend" else {"id": name, "operation": REMOVE})
    if kind == "state":
        joints = [robot.joints[name] for name in robot.default_positions if rng.random() < 0.5]
        values = [0.6 * rng.uniform(max(joint.lower, -3), min(joint.upper, 3)) for joint in joints]
        return kind, {"robot_state": {"joint_state": {"name": [joint.name for joint in joints], "position": values}}}
    if kind == "padding":
        chosen = [link for link in robot.links if rng.random() < 0.4]
        return kind, {
            "link_padding": [{"link_name": link, "padding": rng.uniform(0, 0.04)} for link in chosen],
            "link_scale": [{"link_name": link, "scale": rng.uniform(1, 1.2)} for link in chosen[::2]],
        }
    if kind == "frame":
        transform = pose_message(_near(rng, 0.5), ("translation", "rotation"))
        fixed = {"header": {"frame_id": "camera"}, "child_frame_id": robot.planning_frame, "transform": transform}
        return kind, {"fixed_frame_transforms": [fixed]}
    if kind == "octomap":
        centres = np.unique(rng.integers(-3, 3, (30, 3)), axis=0) + 0.5
        cells = mp.Cells(np.column_stack([centres, np.full(len(centres), 0.5)]) * 0.05)
        message = scene_message(mp.Scene(robot).with_object(OCTOMAP, cells, scene.frame_pose(frame) @ at))
        return kind, {"world": {"octomap": message["world"]["octomap"]}}
    for _ in range(6):
        scene = scene.allowing(pick(rng, links), pick(rng, [*scene.objects, *scene.attached, *links[:1]]))
    matrix = scene_message(scene).get("allowed_collision_matrix")
    if matrix and things and rng.random() < 0.5:
        matrix |= {"default_entry_names": [pick(rng, things)], "default_entry_values": [True]}
    return kind, {"allowed_collision_matrix": matrix} if matrix else {}


def random_constraints(rng, space, near):
    """Loose enough that states around `near` fall on both sides."""
    scene = space.scene
    link = pick(rng, [*space.arm.group.tips, list(scene.robot.solids)[-1]])
    frame = pick(rng, [scene.robot.planning_frame, *scene.robot.links, *frame_names(scene)])
    there = np.linalg.inv(space.pose(frame, near)) @ space.pose(link, near)
    kind = pick(rng, ["joint", "position", "orientation", "orientation"])
    if kind == "joint":
        j = rng.integers(space.dof)
        constraint = mp.JointConstraint(space.joints[j], near[j], *rng.uniform(0, 0.4, 2))
    elif kind == "position":
        shapes = [shape for _ in range(4) if not isinstance(shape := _shape(rng, 0.7), mp.Cone)] or [mp.Sphere(0.2)]
        region = [mp.Placed(shape, there @ _near(rng, 0.1)) for shape in shapes[:2]]
        constraint = mp.PositionConstraint(link, region, frame, tuple(rng.normal(0, 0.05, 3)))
    else:
        wanted = tuple(pose_message(there)["orientation"].values())
        constraint = mp.OrientationConstraint(link, wanted, tuple(rng.uniform(0.2, 1.2, 3)), frame, rng.random() < 0.5)
    return constraints_message([constraint])
