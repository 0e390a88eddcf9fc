"""Applies CollisionObject and AttachedCollisionObject messages as MoveIt does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..arrays import Array
from ..bounds import MAX_HELD, MAX_OBJECTS, require_at_most
from ..deadline import in_time
from ..errors import ErrorCode, InputError, context, unknown
from ..geometry.poses import IDENTITY, composed, inverse
from ..geometry.shapes import Placed
from ..scene.field import Objects
from ..scene.objects import OCTOMAP, Attached, SceneObject
from ..scene.scene import Scene
from ..values import fields, integer, items, names, paired, text
from .geometry import read_frame, read_pose, read_shapes

ADD, REMOVE, APPEND, MOVE = range(4)
_OPERATIONS = {"add": ADD, "remove": REMOVE, "append": APPEND, "move": MOVE}


@dataclass(slots=True)
class _Change:
    name: str
    operation: int
    frame: str
    pose: Array
    shapes: list[Placed]
    shape_poses: list[Array]  # for MOVE
    subframes: dict[str, Array]

    def body(self, frame_pose: Array, lend_pose: bool = True) -> SceneObject:
        """With `lend_pose`, a lone shape's pose becomes the object's, unless the object has one of its own."""
        shapes = self.shapes
        if len(shapes) == 1 and self.pose is IDENTITY and lend_pose:
            return SceneObject((Placed(shapes[0].shape),), composed(frame_pose, shapes[0].pose), self.subframes)
        if not shapes:
            raise InputError(f"object {self.name!r} has no shapes")
        return SceneObject(tuple(shapes), composed(frame_pose, self.pose), self.subframes)


def _operation(value: Any) -> int:
    operation = integer(_OPERATIONS.get(value.lower(), value) if isinstance(value, str) else value, "operation")
    if not ADD <= operation <= MOVE:
        raise InputError(f"operation {operation} is none of ADD (0), REMOVE (1), APPEND (2) and MOVE (3)")
    return operation


def _read_change(message: Any) -> _Change:
    (
        name, operation, header, pose, subframe_names, subframe_poses, _, primitives, primitive_poses, meshes,
        mesh_poses, planes, plane_poses,
    ) = fields(
        message, "a collision object", id="", operation=ADD, header=None, pose=None, subframe_names=(),
        subframe_poses=(), type=None, primitives=(), primitive_poses=(), meshes=(), mesh_poses=(), planes=(),
        plane_poses=(),
    )  # fmt: skip
    name = name if type(name) is str else text(name, "an object's id")
    try:
        operation = ADD if operation in (ADD, b"\0") else _operation(operation)
        if name == OCTOMAP or not (name or operation == REMOVE):
            raise InputError("that id cannot be used", ErrorCode.INVALID_OBJECT_NAME)
        shape_poses: list[Array] = []
        shapes, subframes = [], {}
        if operation == MOVE:
            for kind, poses in (("primitive", primitive_poses), ("mesh", mesh_poses), ("plane", plane_poses)):
                shape_poses += map(read_pose, items(poses, f"{kind}_poses")) if poses else ()
        elif operation != REMOVE:
            if primitives or primitive_poses:
                shapes = read_shapes("primitive", primitives, primitive_poses)
            if meshes or mesh_poses or planes or plane_poses:
                shapes += read_shapes("mesh", meshes, mesh_poses) + read_shapes("plane", planes, plane_poses)
        if subframe_names or subframe_poses:
            poses = [read_pose(entry) for entry in items(subframe_poses, "subframe_poses")]
            subframes = paired(names(subframe_names, "subframe_names"), poses, "the list of subframes")
        return _Change(name, operation, read_frame(header), read_pose(pose), shapes, shape_poses, subframes)
    except InputError as error:  # `context` would cost a fifth of the time
        raise InputError(f"object {name!r}: {error}", error.code) from error


def _moved(body: SceneObject, change: _Change, frame_pose: Array) -> SceneObject:
    shapes = body.shapes
    if change.shape_poses:
        if len(change.shape_poses) != len(shapes):
            raise InputError(
                f"MOVE gives {len(change.shape_poses)} poses for the {len(shapes)} shapes of {change.name!r}"
            )
        shapes = tuple(Placed(shape, at) for (shape, _), at in zip(shapes, change.shape_poses, strict=True))
    return SceneObject(shapes, composed(frame_pose, change.pose), body.subframes)


def apply_collision_objects(scene: Scene, messages: Sequence[Any], lend_pose: bool = True) -> Scene:
    """Removing an object that is not there does nothing: move_group reports short-lived ones that way."""
    require_at_most(len(messages), MAX_OBJECTS, "objects")
    objects, replaced, removed = Objects(scene.objects), [], []
    for change in map(_read_change, in_time(messages, "reading the scene")):
        name, old = change.name, objects.get(change.name)
        if change.operation == REMOVE:
            for key in ([name] if old else []) if name else [key for key in objects if key != OCTOMAP]:
                removed.append(key)
                del objects[key]
            continue
        frame_pose = IDENTITY
        if change.frame and change.frame != scene.robot.planning_frame:
            with context(f"object {name!r}"):
                frame_pose = scene.frame_pose(change.frame, objects)
        if change.operation == MOVE:
            if old is None:
                raise unknown("object to move:", name, objects, ErrorCode.INVALID_OBJECT_NAME)
            objects[name] = _moved(old, change, frame_pose)
        elif old and change.operation == APPEND:
            objects[name] = SceneObject(old.shapes + change.body(frame_pose).shapes, old.pose, change.subframes)
        else:
            objects[name] = change.body(frame_pose, lend_pose)
        if old:
            replaced.append(name)
    if not removed and len(objects) == len(scene.objects):
        objects.follow(scene.objects, replaced)
    return scene.changed(objects=objects, allowed=scene.allowed.without(removed) if removed else scene.allowed)


def apply_attached_object(scene: Scene, message: Any, in_request: bool = False, is_diff: bool = True) -> Scene:
    """In a request's start state the world is left alone, as in MoveIt: REMOVE does not put the object back."""
    link, body, touch_links, _, _ = fields(
        message, "an attached object", link_name="", object=None, touch_links=(), detach_posture=None, weight=0.0
    )
    link, change = text(link, "link_name"), _read_change(body)
    name, touching = change.name, frozenset(names(touch_links, "touch_links"))
    with context(f"attached object {name!r}"):
        if link or change.operation != REMOVE:
            scene.robot.require_link(link)
        if change.operation != ADD and not is_diff:
            raise InputError("MoveIt takes only ADD in a robot state that is not marked is_diff; set it to true")
        if change.operation == REMOVE:
            for key, held in scene.attached.items():
                if key == name and link not in ("", held.link):
                    raise InputError(f"it is attached to {held.link}, not {link}", ErrorCode.INVALID_LINK_NAME)
                if name in ("", key) and link in ("", held.link):
                    scene = scene.detaching(key).changed(objects=scene.objects) if in_request else scene.detaching(key)
            return scene
        if change.operation == MOVE:
            raise InputError("MOVE is not supported for attached objects; ADD it again")
        if in_request and (change.operation == APPEND or not change.shapes):
            raise InputError("in a start state MoveIt takes only ADD with geometry, and REMOVE")
        if change.shapes or change.operation == APPEND:
            elsewhere = change.frame not in ("", link)
            to_link = inverse(scene.frame_pose(link)) @ scene.frame_pose(change.frame) if elsewhere else IDENTITY
            new = change.body(to_link, lend_pose=not in_request)
        else:
            new = scene.world_object(name)
            new = replace(new, pose=inverse(scene.frame_pose(link)) @ new.pose)
        if change.operation == APPEND and (old := scene.attached.get(name)):
            pose = old.body.pose if change.pose is IDENTITY else new.pose
            new = SceneObject(new.shapes + old.body.shapes, pose, {**old.body.subframes, **new.subframes})
            touching |= old.touch_links
        require_at_most(len(scene.attached.keys() | {name}), MAX_HELD, "attached objects")
        objects = scene.objects if in_request else scene.objects.without(name)
        return scene.changed(objects=objects, attached={**scene.attached, name: Attached(link, new, touching)})
