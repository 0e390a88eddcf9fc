"""The scenes of the paper's tasks: mazes for a point, and cubes or meshes around one or two Kukas."""

from functools import cache

import numpy as np
from numpy.random import Generator

from ...arrays import Array
from ...geometry.poses import pose, pose_from_rpy
from ...geometry.shapes import Box, Placed
from ...prior.layouts import Layout
from ...problem.space import Space
from ...robot.model import Robot
from ...robot.point import point_robot
from ...scene.scene import Scene

SIDE, GAP = 5.0, 0.15  # of a maze, and between its obstacles
RING_SIDES, WALL = 8, 0.16


@cache
def maze_robot() -> Robot:
    """A point that slides along `x` and `y`, from 0 to 5. Its group is `point`."""
    return point_robot(0.01, 0, SIDE)


def _apart(rng: Generator, halves: Array) -> Array:
    """Centres for squares that keep GAP from the border and from each other."""
    while True:
        centres: list[Array] = []
        for half in halves:
            trials = rng.uniform(half + GAP, SIDE - half - GAP, (64, 2))
            for centre, other in zip(centres, halves, strict=False):
                trials = trials[np.abs(trials - centre).max(axis=1) > half + other + GAP]
            if not len(trials):
                break
            centres.append(trials[0])
        else:
            return np.array(centres)


def square_maze(scene: Scene, rng: Generator) -> Layout:
    for index, (x, y) in enumerate(_apart(rng, np.full(6, 0.5))):
        scene = scene.with_object(f"square_{index}", Box(1, 1, 1), (x, y, 0))
    return Layout(scene)


def concave_maze(scene: Scene, rng: Generator) -> Layout:
    for index, (x, y) in enumerate(_apart(rng, np.full(7, 0.5))):
        arms = [Placed(Box(1, 0.5, 1), pose((0, -0.25, 0))), Placed(Box(0.5, 0.5, 1), pose((-0.25, 0.25, 0)))]
        scene = scene.with_object(f"l_{index}", arms, pose_from_rpy((x, y, 0), (0, 0, rng.integers(4) * np.pi / 2)))
    return Layout(scene)


def ring_maze(scene: Scene, rng: Generator) -> Layout:
    """Three octagonal rings, each open on one side. The targets lie inside them."""
    radii, targets = rng.uniform(0.55, 0.85, 3), []
    for index, (radius, (x, y)) in enumerate(zip(radii, _apart(rng, radii + WALL / 2), strict=True)):
        wall = Box(WALL, (2 * radius + WALL) * np.tan(np.pi / RING_SIDES), 1)
        turns = 2 * np.pi * np.arange(1, RING_SIDES) / RING_SIDES
        walls = [Placed(wall, pose_from_rpy(rpy=(0, 0, turn)) @ pose((radius, 0, 0))) for turn in turns]
        where = pose_from_rpy((x, y, 0), (0, 0, rng.uniform(0, 2 * np.pi)))
        scene = scene.with_object(f"ring_{index}", walls, where)
        targets.append(Placed(Box(1.3 * radius, 1.3 * radius, 1), where))
    return Layout(scene, tuple(targets))


def enclosing_rings(scene: Scene, points: Array) -> list[int]:
    """For each point of a ring maze, the index of the ring that it lies in, or -1."""
    found = np.full(len(points), -1)
    for index, ring in enumerate(scene.objects.values()):
        radius = np.linalg.norm(ring.shapes[0].pose[:2, 3])
        found[np.linalg.norm(points - ring.pose[:2, 3], axis=1) < radius] = index
    return found.tolist()


def whole_group(scene: Scene) -> str:
    return max(scene.robot.groups.values(), key=lambda group: len(group.joints)).name


def is_dual(scene: Scene) -> bool:
    return len(scene.robot.default_positions) > 7


def cube_centre(scene: Scene, rng: Generator) -> Array:
    """Uniform over the paper's volume, outside the box that it keeps free around the bases."""
    extent, keep_out = ((1.0, 0.5), (0.92, 0.42)) if is_dual(scene) else ((0.5, 0.5), (0.4, 0.4))
    while True:
        across = rng.uniform(-1, 1, 2) * extent
        if (np.abs(across) >= keep_out).any():
            return np.append(across, rng.uniform(0.3, 0.9))


def cube_scene(scene: Scene, rng: Generator, extra: int = 0) -> Layout:
    """A table, and four cubes for one arm or five for two. They touch neither each other nor the upright arms."""
    edge, count, length = (0.44, 5 + extra, 4.2) if is_dual(scene) else (0.4, 4 + extra, 2.8)
    table = scene.with_object("table", Box(length, 2.5, 0.05), (0, 0, -0.026))
    while True:
        centres: list[Array] = []
        for _ in range(200):
            centre = cube_centre(scene, rng)
            if len(centres) < count and all(np.abs(centre - other).max() > edge for other in centres):
                centres.append(centre)
            if len(centres) == count:
                scene = table
                for index, place in enumerate(centres):
                    scene = scene.with_object(f"cube_{index}", Box(edge, edge, edge), place)
                space = Space(scene, whole_group(scene))
                if space.free(np.zeros(space.dof)):
                    return Layout(scene)
                break
