"""Scenes of any size around the Kuka, and a request of each kind, for timing."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..geometry.poses import pose, pose_from_rpy
from ..geometry.shapes import Box, Cells, Mesh
from ..pipeline import plan
from ..problem.request import OrientationConstraint, Request, Seed, joint_goal, pose_goal
from ..problem.space import Space
from ..robot.load import bundled_robot
from ..scene.objects import OCTOMAP
from ..scene.scene import Scene

SIZES = {"objects": 1_000, "triangles": 500_000, "cells": 1_000_000}
START, GOAL = (-0.9, 0.85, 0, -1.4, 0, 0.9, 0), (0.9, 0.85, 0, -1.4, 0, 0.9, 0)
IN_THE_WAY = (0.65, 0.0, 0.25)
TOOL = "lbr_link_ee"


def boulder(triangles: int, seed: float, radius: float = 0.2) -> tuple[Array, Array]:
    """The vertices and faces of a bumpy closed surface, as from a scanner."""
    count = max(3, round(math.sqrt(triangles / 2)))
    tilt, turn = np.meshgrid(np.linspace(0, math.pi, count + 1), np.arange(count) * math.tau / count, indexing="ij")
    across = np.sin(tilt).round(12)
    lengths = radius * (1 + 0.1 * across * np.sin(7 * tilt + seed) * np.cos(5 * turn))
    vertices = np.stack([across * np.cos(turn), across * np.sin(turn), np.cos(tilt)], axis=-1) * lengths[..., None]
    index = np.arange(tilt.size, dtype=np.int32).reshape(tilt.shape)
    beside = np.roll(index, -1, axis=1)
    faces = np.stack([index[:-1], index[1:], beside[1:], index[:-1], beside[1:], beside[:-1]], axis=-1)
    return vertices.reshape(-1, 3), faces.reshape(-1, 3)


def terrain(cells: int, seed: int) -> Array:
    """Cubes of a rough floor, 4 m wide, that rises to a hill in the arm's way."""
    count = 2 * round(math.sqrt(cells) / 2)
    edge = 4 / count
    x, y = ((axis.ravel() + 0.5 - count / 2) * edge for axis in np.indices((count, count)))
    height = (
        0.55 * np.exp(-((x - IN_THE_WAY[0]) ** 2 + y**2) / 0.05) + 0.02 * np.sin(9 * x + seed) * np.sin(7 * y) - 0.05
    )
    return np.column_stack([x, y, (np.floor(height / edge) + 0.5) * edge, np.full(len(x), edge / 2)])


def clutter(count: int, seed: int) -> list[tuple[list[float], list[float]]]:
    """Sizes and positions of small boxes: a tenth in a heap in the arm's way, the others on racks around it."""
    rng = np.random.default_rng(seed)
    angles, distances = rng.uniform(0, math.tau, count), rng.uniform(0.95, 2.0, count)
    positions = np.column_stack([distances * np.cos(angles), distances * np.sin(angles), rng.uniform(0, 1.5, count)])
    positions[: count // 10] = IN_THE_WAY + rng.uniform(-0.15, 0.15, (count // 10, 3))
    return list(zip(rng.uniform(0.02, 0.08, (count, 3)).tolist(), positions.tolist(), strict=True))


def scene_builder(kind: str, size: int, seed: int) -> Callable[[], Scene]:
    """Each seed gives other geometry, so that nothing built before can be used again."""
    empty = Scene(bundled_robot("kuka"))
    if kind == "triangles":
        vertices, faces = boulder(size, seed)
        return lambda: empty.with_object("0", Mesh(vertices, faces), IN_THE_WAY)
    if kind == "cells":
        cubes = terrain(size, seed)
        return lambda: empty.with_object(OCTOMAP, Cells(cubes))
    boxes = clutter(size, seed)
    return lambda: empty.with_objects((str(i), Box(*sizes), at) for i, (sizes, at) in enumerate(boxes))


def crossing() -> Request:
    start, goal = (dict(zip(bundled_robot("kuka").group("arm").joints, q, strict=True)) for q in (START, GOAL))
    return Request("arm", joint_goal(goal), start=start, time=60.0)


def request_cases(objects: int, triangles: int) -> dict[str, tuple[Scene, Request]]:
    plain = replace(crossing(), time=5.0)
    scene = scene_builder("objects", objects, 0)().with_positions(plain.start)
    target, below = Space(scene, "arm").pose(TOOL, GOAL), scene.frame_pose(TOOL) @ pose((0, 0, 0.06))
    frame, turns = scene.robot.planning_frame, np.linspace(0, 6, 100).tolist()
    grasps = [pose_goal(TOOL, target @ pose_from_rpy(rpy=(0, 0, turn)), frame) for turn in turns]
    level = OrientationConstraint(TOOL, (0, 1, 0, 0), (0.1, 0.1, math.tau), frame, rotation_vector=False)

    outdated = plan(Scene(scene.robot), plain).trajectory
    assert outdated is not None

    def holding(shape: Box | Mesh) -> Scene:
        return scene.with_object("load", shape, below).attaching("load", TOOL)

    return {
        "joint goal": (scene, plain),
        "pose goal": (scene, replace(plain, goal=grasps[0])),
        "100 alternative poses": (scene, replace(plain, goal=grasps[0], alternatives=grasps[1:])),
        "tool level within 0.1 rad": (scene, replace(plain, path_constraints=[level])),
        "holding a box": (holding(Box(0.1, 0.1, 0.1)), plain),
        f"holding {triangles:,} triangles": (holding(Mesh(*boulder(triangles, 5, 0.05))), plain),
        "repair": (scene, replace(plain, planner="mgmp", seeds=[Seed(outdated.joints, outdated.positions)])),
    }
