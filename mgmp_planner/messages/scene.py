"""Applies a moveit_msgs/PlanningScene, whole or as a diff, in MoveIt's order."""

import zlib
from array import array
from collections import Counter
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..bounds import MAX_FILE_BYTES, MAX_MATRIX_NAMES, require_at_most
from ..deadline import checkpoint, unless_late
from ..errors import ErrorCode, InputError, context
from ..files import read_bytes, read_mapping
from ..geometry.mesh_files import read_mesh
from ..geometry.octomap import decode_octomap
from ..geometry.poses import composed
from ..geometry.shapes import Placed
from ..robot.allowed import AllowedContacts, pair
from ..robot.model import Robot
from ..robot.packages import find_resource
from ..scene.field import Objects
from ..scene.objects import OCTOMAP, SceneObject
from ..scene.scene import Scene
from ..values import field, fields, flag, flags, integer, items, names, number, paired, text
from .geometry import read_frame, read_pose, read_transform, read_vector
from .objects import apply_collision_objects
from .scene_text import parse_scene_text
from .state import apply_robot_state

_NOTHING = AllowedContacts()
_BYTES_AT_ONCE = 2**17


class SceneFile(dict[str, Any]):
    """A message from a file. People leave the SRDF's pairs out of a file's matrix, so there they still hold."""


def _with_frames(scene: Scene, messages: Any) -> Scene:
    frames = {}
    for message in items(messages, "fixed_frame_transforms"):
        header, child, transform = fields(message, "a fixed frame", header=None, child_frame_id="", transform=None)
        name, child = read_frame(header).removeprefix("/"), text(child, "child_frame_id").removeprefix("/")
        pose = read_transform(transform)
        if name and name != child:
            if child != scene.robot.planning_frame:
                raise InputError(
                    f"fixed frame {name!r}: its child_frame_id must be the planning frame "
                    f"{scene.robot.planning_frame!r}, not {child!r}",
                    ErrorCode.FRAME_TRANSFORM_FAILURE,
                )
            frames[name] = pose
    return scene.changed(frames={**scene.frames, **frames}) if frames else scene


@lru_cache(4)
def _matrix(
    under: AllowedContacts, listed: tuple[str, ...], cells: bytes, defaults: tuple[Any, ...]
) -> AllowedContacts:
    """As MoveIt reads it: the upper triangle counts, and an entry that only repeats the defaults is dropped."""
    named = set(listed)
    if len(named) < len(listed):
        raise InputError(f"allowed_collision_matrix lists {Counter(listed).most_common(1)[0][0]!r} twice")
    entries = {names: entry for names, entry in under.entries.items() if not named.issuperset(names)}
    by_default = {**under.defaults, **dict(defaults)}
    votes = np.array([{True: 1, False: -2, None: 0}[by_default.get(name)] for name in listed], np.int8)
    for i, row in enumerate(np.frombuffer(cells, bool).reshape(len(listed), len(listed))):
        checkpoint("reading the allowed collision matrix")
        for j in np.flatnonzero((row != (votes + votes[i] > 0))[i + 1 :]) + i + 1:
            entries[pair(listed[i], listed[j])] = bool(row[j])
    return AllowedContacts(entries, by_default)


def _with_allowed(scene: Scene, message: Any, is_diff: bool, under: AllowedContacts) -> Scene:
    listed, values, default_names, default_values = fields(
        message, "allowed_collision_matrix", entry_names=(), entry_values=(), default_entry_names=(),
        default_entry_values=(),
    )  # fmt: skip
    listed, rows = tuple(names(listed, "entry_names")), []
    require_at_most(len(listed), MAX_MATRIX_NAMES, "names in allowed_collision_matrix")
    for row in items(values, "entry_values"):
        checkpoint("reading the allowed collision matrix")
        rows.append(flags(row if isinstance(row, list) else fields(row, "an entry", enabled=())[0], "enabled"))
    if len(rows) != len(listed) or any(len(row) != len(listed) for row in rows):
        raise InputError(
            f"allowed_collision_matrix has {len(listed)} entry_names, so it needs as many rows of as many values"
        )
    truths = [*map(bool, flags(default_values, "default_entry_values"))]
    defaults = paired(names(default_names, "default_entry_names"), truths, "allowed_collision_matrix's defaults")
    if not listed and (is_diff or not defaults):  # MoveIt skips a diff's matrix unless it has names
        return scene
    return scene.changed(allowed=_matrix(under, listed, b"".join(rows), tuple(defaults.items())))


def _by_link(messages: Any, key: str) -> dict[str, float]:
    entries = [fields(entry, f"link_{key}", link_name="", **{key: 0.0}) for entry in items(messages, f"link_{key}")]
    return {text(link, "link_name"): number(value, key) for link, value in entries}


def _unpacked(data: str) -> bytes:
    """Robowflex writes the bytes compressed with zlib, in hexadecimal."""
    try:
        content = (inflater := zlib.decompressobj()).decompress(bytes.fromhex(data), MAX_FILE_BYTES + 1)
    except (ValueError, zlib.error) as error:
        raise InputError(f"its data is neither a list of bytes nor Robowflex's compressed text ({error})") from None
    if not inflater.eof and len(content) <= MAX_FILE_BYTES:
        raise InputError("its compressed data is truncated")
    return content


def _octets(data: Any) -> Array:
    if isinstance(data, str) and data[:1].isalnum():
        data = unless_late("reading the octomap", len(data), partial(_unpacked, data))
    require_at_most(len(items(data, "data")), MAX_FILE_BYTES, "bytes")
    if not isinstance(data, list | tuple) and memoryview(data).itemsize == 1 and memoryview(data).c_contiguous:
        return np.frombuffer(data, np.uint8)
    result = np.empty(len(data), np.uint8)
    for first in range(0, len(data), _BYTES_AT_ONCE):
        checkpoint("reading the octomap")
        entries = data[first : first + _BYTES_AT_ONCE]
        try:
            values: Array = np.frombuffer(array("h", entries), np.int16)
        except (TypeError, OverflowError):
            values = np.array([integer(entry, "each byte of its data") for entry in entries], float)
        if not -128 <= values.min() <= values.max() <= 255:
            raise InputError("its data must be a list of bytes")
        result[first : first + _BYTES_AT_ONCE] = values
    return result


def _with_octomap(scene: Scene, message: Any) -> Scene:
    header, origin, octomap = fields(message, "octomap", header=None, origin=None, octomap=None)
    kind, binary, resolution, data, _ = fields(
        octomap, "octomap", id="", binary=False, resolution=0.0, data=(), header=None
    )
    with context("octomap"):
        kind, data = text(kind, "id"), _octets(data)
        if not len(data):
            return scene.changed(objects=scene.objects.without(OCTOMAP)) if kind else scene
        if kind != "OcTree":
            raise InputError(f"its id must be 'OcTree', not {kind!r}")
        pose = composed(scene.frame_pose(read_frame(header)), read_pose(origin))
        for cells in decode_octomap(data, flag(binary, "binary"), number(resolution, "resolution")):
            return scene.changed(objects=scene.objects.with_entry(OCTOMAP, SceneObject((Placed(cells),), pose)))
    return scene.changed(objects=scene.objects.without(OCTOMAP))


def apply_scene(scene: Scene, message: Any) -> Scene:
    """The scene after this message. If any part of it cannot be applied, InputError is raised and nothing changes."""
    transforms, state, matrix, padding, scale, world, is_diff, _, _, _ = fields(
        message, "a planning scene", fixed_frame_transforms=(), robot_state=None, allowed_collision_matrix=None,
        link_padding=(), link_scale=(), world=None, is_diff=False, name="", robot_model_name="", object_colors=(),
    )  # fmt: skip
    is_diff = flag(is_diff, "is_diff")
    if transforms:
        scene = _with_frames(scene, transforms)
    if state is not None:
        scene = apply_robot_state(scene, state)
    if not is_diff:
        scene = scene.changed(objects=Objects(), allowed=scene.robot.allowed)
    if matrix is not None:
        scene = _with_allowed(scene, matrix, is_diff, scene.robot.allowed if type(message) is SceneFile else _NOTHING)
    if padding or scale:
        scene = scene.with_padding(_by_link(padding, "padding"), _by_link(scale, "scale"))
    objects, octomap = fields(world, "world", collision_objects=(), octomap=None)
    if len(items(objects, "collision_objects")):
        scene = apply_collision_objects(scene, objects)
    return scene if octomap is None else _with_octomap(scene, octomap)


def _load_meshes(body: Any, folder: Path) -> None:
    """In place. Robowflex may name a mesh's file, with its scale as `dimensions`. A message never reads a file."""
    meshes = items(field(body, "meshes") or (), "meshes")
    for index, mesh in enumerate(meshes):
        if field(mesh, "resource") is not None:
            resource, scale = fields(mesh, "a mesh", resource="", dimensions=(1, 1, 1))
            path = find_resource(text(resource, "resource"), folder)
            body["meshes"][index] = read_mesh(path, read_vector(scale, "a mesh's dimensions"))


def read_scene_file(path: Path | str) -> dict[str, Any]:
    """A PlanningScene message from YAML, JSON or one of MoveIt's `.scene` files."""
    if Path(path).suffix.lower() != ".scene":
        message = SceneFile(read_mapping(path))
        with context(str(path)):
            held = field(field(message, "robot_state"), "attached_collision_objects") or ()
            bodies = [field(entry, "object") for entry in items(held, "attached_collision_objects")]
            bodies += items(field(field(message, "world"), "collision_objects") or (), "collision_objects")
            for body in bodies:
                _load_meshes(body, Path(path).parent)
        return message
    content = read_bytes(path)
    with context(str(path)):
        return parse_scene_text(content)


def load_scene(robot: Robot, path: Path | str) -> Scene:
    message = read_scene_file(path)
    with context(str(path)):
        return apply_scene(Scene(robot), message)
