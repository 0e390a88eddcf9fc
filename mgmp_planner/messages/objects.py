"""Applies CollisionObject and AttachedCollisionObject messages as MoveIt does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..bounds import MAX_OBJECTS, require_at_most
from ..errors import ErrorCode, InputError, context, unknown
from ..geometry.poses import IDENTITY, inverse
from ..geometry.shapes import Placed
from ..scene.objects import OCTOMAP, Attached, SceneObject
from ..scene.scene import Scene
from ..values import fields, integer, items, names, paired, text
from .geometry import read_frame, read_pose, read_shapes

ADD, REMOVE, APPEND, MOVE = range(4)
_OPERATIONS = {"add": ADD, "remove": REMOVE, "append": APPEND, "move": MOVE}


class _Change(NamedTuple):
    name: str
    operation: int
    frame: str
    pose: Array
    shapes: list[Placed]
    shape_poses: list[Array]  # for MOVE
    subframes: dict[str, Array]

    def body(self, frame_pose: Array) -> SceneObject:
        """A lone shape's pose becomes the object's, unless the object has one of its own."""
        if not self.shapes:
            raise InputError(f"object {self.name!r} has no shapes")
        if len(self.shapes) == 1 and (self.pose is IDENTITY or np.abs(self.pose - IDENTITY).max() < 1e-12):
            return SceneObject((Placed(self.shapes[0].shape),), frame_pose @ self.shapes[0].pose, self.subframes)
        return SceneObject(tuple(self.shapes), frame_pose @ self.pose, self.subframes)


def _read_change(message: Any) -> _Change:
    name, operation, header, pose, subframe_names, subframe_poses, _, *geometry = fields(
        message, "a collision object", id="", operation=ADD, header=None, pose=None, subframe_names=(),
        subframe_poses=(), type=None, primitives=(), primitive_poses=(), meshes=(), mesh_poses=(), planes=(),
        plane_poses=(),
    )  # fmt: skip
    name = text(name, "an object's id")
    with context(f"object {name!r}"):
        operation = integer(
            _OPERATIONS.get(operation.lower(), operation) if isinstance(operation, str) else operation, "operation"
        )
        if not ADD <= operation <= MOVE:
            raise InputError(f"operation {operation} is none of ADD (0), REMOVE (1), APPEND (2) and MOVE (3)")
        if name == OCTOMAP or not (name or operation == REMOVE):
            raise InputError("that id cannot be used", ErrorCode.INVALID_OBJECT_NAME)
        shapes, shape_poses, subframes = [], [], {}
        for kind, listed, poses in zip(("primitive", "mesh", "plane"), geometry[::2], geometry[1::2], strict=True):
            if operation == MOVE:
                shape_poses += [read_pose(entry) for entry in items(poses, f"{kind}_poses")]
            elif operation != REMOVE and (listed or poses):
                shapes += read_shapes(kind, listed, poses)
        if subframe_names or subframe_poses:
            poses = [read_pose(entry) for entry in items(subframe_poses, "subframe_poses")]
            subframes = paired(names(subframe_names, "subframe_names"), poses, "the list of subframes")
        return _Change(name, operation, read_frame(header), read_pose(pose), shapes, shape_poses, subframes)


def _moved(body: SceneObject, change: _Change, frame_pose: Array) -> SceneObject:
    shapes = body.shapes
    if change.shape_poses:
        if len(change.shape_poses) != len(shapes):
            raise InputError(
                f"MOVE gives {len(change.shape_poses)} poses for the {len(shapes)} shapes of {change.name!r}"
            )
        shapes = tuple(Placed(shape, at) for (shape, _), at in zip(shapes, change.shape_poses, strict=True))
    return SceneObject(shapes, frame_pose @ change.pose, body.subframes)


def apply_collision_objects(scene: Scene, messages: Sequence[Any]) -> Scene:
    """Removing an object that is not there does nothing: move_group reports short-lived ones that way."""
    require_at_most(len(messages), MAX_OBJECTS, "objects")
    objects, allowed = dict(scene.objects), scene.allowed
    for change in map(_read_change, messages):
        name, old = change.name, objects.get(change.name)
        if change.operation == REMOVE:
            gone = ([name] if old else []) if name else [key for key in objects if key != OCTOMAP]
            allowed = allowed.without(gone)
            for key in gone:
                del objects[key]
            continue
        frame_pose = IDENTITY
        if change.frame:
            with context(f"object {name!r}"):
                frame_pose = scene.frame_pose(change.frame, objects)
        if change.operation == MOVE:
            if old is None:
                raise unknown("object to move:", name, objects, ErrorCode.INVALID_OBJECT_NAME)
            objects[name] = _moved(old, change, frame_pose)
        elif change.operation == APPEND and old:
            objects[name] = SceneObject(old.shapes + change.body(frame_pose).shapes, old.pose, change.subframes)
        else:
            objects[name] = change.body(frame_pose)
    return replace(scene, objects=objects, allowed=allowed)


def apply_attached_object(scene: Scene, message: Any, in_request: bool = False) -> Scene:
    """In a request's start state the world is left alone, as in MoveIt: REMOVE does not put the object back."""
    link, body, touch_links, _, _ = fields(
        message, "an attached object", link_name="", object=None, touch_links=(), detach_posture=None, weight=0.0
    )
    link, change = text(link, "link_name"), _read_change(body)
    name, touching = change.name, frozenset(names(touch_links, "touch_links"))
    with context(f"attached object {name!r}"):
        if link or change.operation != REMOVE:
            scene.robot.require_link(link)
        if change.operation == REMOVE:
            for key, held in scene.attached.items():
                if key == name and link not in ("", held.link):
                    raise InputError(f"it is attached to {held.link}, not {link}", ErrorCode.INVALID_LINK_NAME)
                if name in ("", key) and link in ("", held.link):
                    scene = replace(scene.detaching(key), objects=scene.objects) if in_request else scene.detaching(key)
            return scene
        if change.operation == MOVE:
            raise InputError("MOVE is not supported for attached objects; ADD it again")
        to_link = inverse(scene.frame_pose(link))
        if change.shapes or change.operation == APPEND:
            new = change.body(IDENTITY if change.frame in ("", link) else to_link @ scene.frame_pose(change.frame))
        else:
            new = replace(scene.world_object(name), pose=to_link @ scene.world_object(name).pose)
        if change.operation == APPEND and (old := scene.attached.get(name)):
            new = SceneObject(old.body.shapes + new.shapes, new.pose, {**old.body.subframes, **new.subframes})
            touching |= old.touch_links
        keep_world = name not in scene.objects or (in_request and change.shapes)
        objects = scene.objects if keep_world else {key: other for key, other in scene.objects.items() if key != name}
        return replace(scene, objects=objects, attached={**scene.attached, name: Attached(link, new, touching)})
