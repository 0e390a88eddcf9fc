"""Random shelves, tables, bins and clutter around any arm, sized by its reach."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..geometry.poses import inverse, pose, pose_from_rpy
from ..geometry.shapes import Box, Cylinder, Placed, Shape, Sphere
from ..scene.field import Objects
from ..scene.scene import Scene

MOST_TARGETS = 8  # in a user's scene


class Workspace(NamedTuple):
    shoulders: Array  # (limb, 3), in the root's frame
    reach: float  # of a hand from its shoulder


class Layout(NamedTuple):
    scene: Scene
    targets: tuple[Placed, ...] = ()  # boxes, in the root's frame, where a hand has business


LayoutMaker: TypeAlias = Callable[[Scene, Workspace, Generator], Layout]
_Furniture: TypeAlias = tuple[list[Placed], list[Placed]]  # shapes and targets; x points away from the robot


def _box(size: tuple[float, float, float], centre: tuple[float, float, float]) -> Placed:
    return Placed(Box(*size), pose(centre))


def _item(rng: Generator, tallest: float, x: float, y: float, floor: float) -> Placed:
    height = rng.uniform(0.3, 1.0) * tallest
    shape = (
        Cylinder(height, rng.uniform(0.02, 0.05))
        if rng.random() < 0.6
        else Box(*np.append(rng.uniform(0.03, 0.18, 2), height))
    )
    return Placed(shape, pose_from_rpy((x, y, floor + height / 2), (0, 0, rng.uniform(0, np.pi))))


def _shelf(rng: Generator, scale: float) -> _Furniture:
    front, depth, width = scale * rng.uniform([0.45, 0.3, 0.55], [0.9, 1.0, 1.4])
    pitch, board = rng.uniform(0.24, 0.45) * max(scale, 1.0), rng.uniform(0.015, 0.05)
    levels = scale * rng.uniform(-0.95, -0.35) + pitch * np.arange(rng.integers(3, 6))
    x, z, height = front + depth / 2, levels.mean(), levels[-1] - levels[0]
    shapes = [_box((depth, width, board), (x, 0, level)) for level in levels]
    if rng.random() < 0.85:
        shapes += [_box((depth + 0.05, board, height + 0.6), (x, side * width / 2, z - 0.25)) for side in (-1, 1)]
    if rng.random() < 0.4:
        shapes.append(_box((board, width, height), (front + depth, 0, z)))
    if rng.random() < 0.15:
        shapes.append(_box((depth, board, height), (x, rng.uniform(-0.2, 0.2) * width, z)))
    for _ in range(rng.integers(0, 10)):
        place = front + rng.uniform(0.05, min(depth, 0.6)), rng.uniform(-0.45, 0.45) * width
        shapes.append(_item(rng, 0.6 * pitch, *place, rng.choice(levels[:-1]) + board / 2))
    inset = rng.uniform(0.0, 0.15)
    return shapes, [_box((depth, width, height), (x + inset, 0, z))]


def _table(rng: Generator, scale: float) -> _Furniture:
    front, depth, width, top = scale * rng.uniform([0.25, 0.6, 0.8, -0.65], [0.6, 1.1, 2.0, -0.1])
    shapes = [_box((depth, width, 0.04), (front + depth / 2, 0, top - 0.02))]
    for _ in range(rng.integers(3, 12)):
        shapes.append(_item(rng, 0.5 * scale, front + rng.uniform(0.05, 0.7) * depth, rng.normal() * width / 5, top))
    below = [_box((depth, width, 0.3), (front + depth / 2, 0, top - 0.2))] if rng.random() < 0.3 else []
    return shapes, [_box((depth, width, 0.3), (front + depth / 2, 0, top + 0.15)), *below]


def _bin(rng: Generator, scale: float) -> _Furniture:
    front, depth, width, height, floor = scale * rng.uniform([0.3, 0.35, 0.35, 0.15, -0.8], [0.6, 0.7, 0.8, 0.5, -0.3])
    x, z = front + depth / 2, floor + height / 2
    shapes = [_box((depth + 0.3, width + rng.uniform(0, 1), 0.03), (x, 0, floor))]
    shapes += [_box((depth, 0.02, height), (x, side * width / 2, z)) for side in (-1, 1)]
    shapes += [_box((0.02, width, height), (x + side * depth / 2, 0, z)) for side in (-1, 1)]
    if rng.random() < 0.3:
        shapes.append(_box((depth, width, 0.02), (x, 0, floor + height + rng.uniform(0.3, 0.6))))
    for _ in range(rng.integers(0, 3)):
        shapes.append(_item(rng, 0.15, x + rng.uniform(-0.4, 0.4) * depth, rng.uniform(-0.4, 0.4) * width, floor))
    return shapes, [_box((depth, width, height + 0.05), (x, 0, z))]


def _clutter(rng: Generator, workspace: Workspace) -> list[Placed]:
    shapes = []
    for _ in range(rng.integers(3, 9)):
        size = workspace.reach * rng.uniform(0.05, 0.4, 3)
        kinds: list[Shape] = [Box(*size), Box(*size), Sphere(size[0] / 2), Cylinder(2 * size[0], size[1] / 3)]
        direction = rng.normal(size=3) * [1, 1, 0.6]
        away = direction / np.linalg.norm(direction) * rng.uniform(0.5, 1.0) * workspace.reach
        where = pose_from_rpy(rng.choice(workspace.shoulders) + away, tuple(rng.uniform(-np.pi, np.pi, 3)))
        shapes.append(Placed(kinds[rng.integers(len(kinds))], where))
    return shapes


def furnished(scene: Scene, workspace: Workspace, rng: Generator) -> Layout:
    """One or two pieces of furniture, most often in front of the robot (along x), or floating clutter."""
    shapes: list[Placed] = []
    targets: list[Placed] = []
    if rng.random() < 0.12:
        shapes = _clutter(rng, workspace)
    else:
        bearing = rng.normal(0, 0.4) if rng.random() < 0.7 else rng.uniform(-np.pi, np.pi)
        centre = workspace.shoulders.mean(axis=0) if rng.random() < 0.6 else rng.choice(workspace.shoulders)
        for _ in range(1 + (rng.random() < 0.2)):
            own, own_targets = (_shelf, _shelf, _shelf, _table, _bin)[rng.integers(5)](rng, workspace.reach / 1.1)
            where = pose_from_rpy(centre, (0, 0, bearing)) @ pose((0, rng.normal(0, 0.15) * workspace.reach, 0))
            shapes += [Placed(shape, where @ at) for shape, at in own]
            targets += [Placed(shape, where @ at) for shape, at in own_targets]
            bearing += rng.choice([-1, 1]) * rng.uniform(1.4, 2.6)
    for index, (shape, at) in enumerate(shapes):
        scene = scene.with_object(f"furniture_{index}", shape, scene.base @ at)
    return Layout(scene, tuple(targets))


def bare(scene: Scene, workspace: Workspace, rng: Generator) -> Layout:
    return Layout(scene)


def jostled(scene: Scene, workspace: Workspace, rng: Generator) -> Layout:
    """A user's own scene with each object moved a little. The hands have business around the objects."""
    moved = {
        name: replace(body, pose=pose(tuple(rng.normal(0, 0.02 * workspace.reach, 3) * [1, 1, 0.3])) @ body.pose)
        for name, body in scene.objects.items()
    }
    scene, targets = replace(scene, objects=Objects(moved)), []
    for piece in rng.permutation(scene.field.pieces.rows)[:MOST_TARGETS]:
        where = np.vstack([piece["pose"][:, :3].T, [0, 0, 0, 1]])
        sides = np.minimum(2 * piece["half"][:3] + 0.4 * workspace.reach, 1e3)
        targets.append(Placed(Box(*sides), inverse(scene.base) @ where))
    return Layout(scene, tuple(targets))
