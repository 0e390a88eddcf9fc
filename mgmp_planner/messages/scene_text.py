"""Reads MoveIt's `.scene` text, with or without object poses and subframes, into a PlanningScene message."""

import io
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np

from ..arrays import Array
from ..bounds import MAX_OBJECTS, MAX_TRIANGLES, require_at_most
from ..errors import InputError, context
from ..geometry.poses import IDENTITY
from ..values import integer, number
from .geometry import read_pose

_DIMENSIONS = {"box": 3, "sphere": 1, "cylinder": 2, "cone": 2}
_UNMOVED = {"orientation": [0, 0, 0, -1]}  # no turn either, but w = 1 would hand a lone shape's pose to its object


class _Words:
    def __init__(self, lines: list[str]) -> None:
        self.lines, self.line, self.words = lines, 1, deque[str]()  # the first line is the scene's name

    def word(self, what: str) -> str:
        while not self.words:
            if self.line >= len(self.lines):
                raise InputError(f"the file ends where {what} should be")
            self.words.extend(self.lines[self.line].split())
            self.line += 1
        return self.words.popleft()

    def rest_of_line(self) -> str:
        self.words.clear()
        return self.lines[self.line - 1].partition("*")[2].strip()

    def numbers(self, count: int, what: str) -> list[float]:
        return [number(self.word(what), f"{what} on line {self.line}") for _ in range(count)]

    def triples(self, count: int, what: str, kind: type) -> Any:
        """At once if they stand one to a line, as MoveIt writes them."""
        lines = self.lines[self.line : self.line + count]
        if count and not self.words and len(lines) == count and lines[0].strip():
            with suppress(ValueError):
                rows: Array = np.loadtxt(lines, kind, comments=None, ndmin=2)
                if rows.shape == (count, 3):
                    self.line += count
                    return rows
        return [self.numbers(3, what) for _ in range(count)]

    def count(self, what: str) -> int:
        if (value := integer(self.word(what), f"{what} on line {self.line}")) < 0:
            raise InputError(f"{what} on line {self.line} is negative")
        return value

    def pose(self) -> dict[str, Any]:
        return {"position": self.numbers(3, "a position"), "orientation": self.numbers(4, "an orientation")}


def _add_shape(words: _Words, body: dict[str, Any]) -> None:
    kind = words.word("a shape")
    shape: dict[str, Any]
    if kind in _DIMENSIONS:
        sizes = words.numbers(_DIMENSIONS[kind], "a size")
        lists, shape = (
            ("primitives", "primitive_poses"),
            {"type": kind, "dimensions": sizes if kind == "box" else sizes[::-1]},  # the file has the radius first
        )
    elif kind == "plane":
        lists, shape = ("planes", "plane_poses"), {"coef": words.numbers(4, "a coefficient")}
    elif kind == "mesh":
        vertex_count, triangle_count = words.count("the vertex count"), words.count("the triangle count")
        require_at_most(triangle_count, MAX_TRIANGLES, "triangles")
        vertices = words.triples(vertex_count, "a vertex", np.float64)
        triangles = words.triples(triangle_count, "a triangle", np.int64)
        lists, shape = ("meshes", "mesh_poses"), {"vertices": vertices, "triangles": triangles}
    else:
        raise InputError(f"{kind!r} on line {words.line} is not a shape")
    body.setdefault(lists[0], []).append(shape)
    body.setdefault(lists[1], []).append(words.pose())
    words.numbers(4, "a colour")


def _read_object(words: _Words) -> dict[str, Any]:
    body: dict[str, Any] = {"id": words.rest_of_line()}
    with context(f"object {body['id']!r}"):
        first = words.word("a pose or the shape count")
        has_pose = bool(words.words)  # the older format has a lone count here
        words.words.appendleft(first)
        pose = words.pose() if has_pose else None
        body["pose"] = _UNMOVED if read_pose(pose) is IDENTITY else pose
        for _ in range(words.count("the shape count")):
            _add_shape(words, body)
        for _ in range(words.count("the subframe count") if has_pose else 0):
            body.setdefault("subframe_names", []).append(words.word("a subframe"))
            body.setdefault("subframe_poses", []).append(words.pose())
    return body


def parse_scene_text(content: bytes) -> dict[str, Any]:
    try:
        words = _Words(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read().split("\n"))
    except UnicodeDecodeError as error:
        raise InputError(f"it is not UTF-8 text: {error}") from error
    objects: dict[str, dict[str, Any]] = {}
    while (marker := words.word("'*' or the final '.'")) != ".":
        if not marker.startswith("*"):
            raise InputError(f"line {words.line} has {marker[:40]!r} where '*' or the final '.' should be")
        require_at_most(len(objects) + 1, MAX_OBJECTS, "objects")
        body = _read_object(words)
        if objects.setdefault(body["id"], body) is not body:
            raise InputError(f"object {body['id']!r} appears twice")
    if words.words or any(line.strip() for line in words.lines[words.line :]):
        raise InputError(f"there is more after the final '.' on line {words.line}")
    return {"world": {"collision_objects": list(objects.values())}}
