"""Applies a moveit_msgs/PlanningScene, whole or as a diff, in MoveIt's order."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ErrorCode, InputError, context
from ..files import read_bytes, read_mapping
from ..geometry.octomap import decode_octomap
from ..geometry.shapes import Placed
from ..robot.allowed import AllowedContacts, pair
from ..robot.model import Robot
from ..scene.objects import OCTOMAP, SceneObject
from ..scene.scene import Scene
from ..values import fields, flag, items, names, number, paired, text
from .geometry import read_frame, read_pose, read_transform
from .objects import apply_collision_objects
from .scene_text import parse_scene_text
from .state import apply_robot_state


def _with_frames(scene: Scene, messages: Any) -> Scene:
    frames = dict(scene.frames)
    for message in items(messages, "fixed_frame_transforms"):
        header, child, transform = fields(message, "a fixed frame", header=None, child_frame_id="", transform=None)
        name, child = read_frame(header).removeprefix("/"), text(child, "child_frame_id").removeprefix("/")
        pose = read_transform(transform)
        if name and name != child:
            with context(f"fixed frame {name!r}, whose child_frame_id must be the planning frame"):
                if child != scene.robot.planning_frame:
                    raise InputError(
                        f"it is {child!r}, not {scene.robot.planning_frame!r}", ErrorCode.FRAME_TRANSFORM_FAILURE
                    )
            frames[name] = pose
    return scene if not frames else replace(scene, frames=frames)


@lru_cache(16)
def _matrix(
    srdf: AllowedContacts, listed: tuple[str, ...], rows: tuple[bytes, ...], defaults: tuple[Any, ...]
) -> AllowedContacts:
    """Pairs that the message leaves out keep what the SRDF says of them."""
    entries = {pair(listed[i], listed[j]): bool(row[j]) for i, row in enumerate(rows) for j in range(i + 1, len(row))}
    kept = {name: value for name, value in srdf.defaults.items() if name not in listed}
    return AllowedContacts({**srdf.entries, **entries}, kept | dict(defaults))


def _with_allowed(scene: Scene, message: Any, is_diff: bool) -> Scene:
    listed, values, default_names, default_values = fields(
        message,
        "allowed_collision_matrix",
        entry_names=(),
        entry_values=(),
        default_entry_names=(),
        default_entry_values=(),
    )
    listed, rows = tuple(names(listed, "entry_names")), []
    for row in items(values, "entry_values"):
        row = items(row if isinstance(row, list) else fields(row, "an entry", enabled=())[0], "enabled")
        rows.append(bytes(value is True or (value is not False and flag(value, "enabled")) for value in row))
    if len(rows) != len(listed) or any(len(row) != len(listed) for row in rows):
        raise InputError(
            f"allowed_collision_matrix has {len(listed)} entry_names, so it needs as many rows of as many values"
        )
    flags = [flag(value, "default_entry_values") for value in items(default_values, "default_entry_values")]
    defaults = paired(names(default_names, "default_entry_names"), flags, "allowed_collision_matrix's defaults")
    if not listed and (is_diff or not defaults):  # MoveIt skips a diff's matrix unless it has names
        return scene
    return replace(scene, allowed=_matrix(scene.robot.allowed, listed, tuple(rows), tuple(defaults.items())))


def _by_link(messages: Any, key: str) -> dict[str, float]:
    entries = [fields(entry, f"link_{key}", link_name="", **{key: 0.0}) for entry in items(messages, f"link_{key}")]
    return {text(link, "link_name"): number(value, key) for link, value in entries}


def _octets(data: Any) -> bytes:
    if not isinstance(items(data, "data"), list | tuple):
        return bytes(data)
    try:
        values = np.array(data, np.int64)
    except (TypeError, ValueError, OverflowError):
        values = np.array([256])
    if values.ndim != 1 or not ((values >= -128) & (values <= 255)).all():
        raise InputError("its data must be a list of bytes")
    return values.astype(np.uint8).tobytes()


def _with_octomap(scene: Scene, message: Any) -> Scene:
    header, origin, octomap = fields(message, "octomap", header=None, origin=None, octomap=None)
    kind, binary, resolution, data, _ = fields(
        octomap, "octomap", id="", binary=False, resolution=0.0, data=(), header=None
    )
    with context("octomap"):
        kind, data = text(kind, "id"), _octets(data)
        if not kind and not data:
            return scene
        if data and kind != "OcTree":
            raise InputError(f"its id must be 'OcTree', not {kind!r}")
        objects = {name: body for name, body in scene.objects.items() if name != OCTOMAP}
        for cells in decode_octomap(data, flag(binary, "binary"), number(resolution, "resolution")) if data else ():
            objects[OCTOMAP] = SceneObject((Placed(cells),), scene.frame_pose(read_frame(header)) @ read_pose(origin))
    return replace(scene, objects=objects)


def apply_scene(scene: Scene, message: Any) -> Scene:
    """The scene after this message. If any part of it cannot be applied, InputError is raised and nothing changes."""
    transforms, state, matrix, padding, scale, world, is_diff, _, _, _ = fields(
        message, "a planning scene", fixed_frame_transforms=(), robot_state=None, allowed_collision_matrix=None,
        link_padding=(), link_scale=(), world=None, is_diff=False, name="", robot_model_name="", object_colors=(),
    )  # fmt: skip
    is_diff = flag(is_diff, "is_diff")
    if not is_diff:
        scene = replace(scene, objects={}, allowed=scene.robot.allowed)
    scene = _with_allowed(apply_robot_state(_with_frames(scene, transforms), state), matrix, is_diff)
    if padding or scale:
        scene = scene.with_padding(_by_link(padding, "padding"), _by_link(scale, "scale"))
    objects, octomap = fields(world, "world", collision_objects=(), octomap=None)
    if len(items(objects, "collision_objects")):
        scene = apply_collision_objects(scene, objects)
    return scene if octomap is None else _with_octomap(scene, octomap)


def read_scene_file(path: Path | str) -> dict[str, Any]:
    """A PlanningScene message from YAML, JSON or one of MoveIt's `.scene` files."""
    if Path(path).suffix.lower() != ".scene":
        return read_mapping(path)
    content = read_bytes(path)
    with context(str(path)):
        return parse_scene_text(content)


def load_scene(robot: Robot, path: Path | str) -> Scene:
    message = read_scene_file(path)
    with context(str(path)):
        return apply_scene(Scene(robot), message)
