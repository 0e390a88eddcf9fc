"""Ten non-convex meshes, which no prior has seen, in place of a scene's cubes."""

import operator
from functools import cache, reduce

import numpy as np
from numpy.random import Generator
from trimesh import Trimesh, creation

from ...geometry.shapes import Mesh
from ...prior.layouts import Layout
from ...problem.space import Space
from ...scene.scene import Scene
from .worlds import cube_scene, whole_group

HALF_EXTENT = 0.34


def _boxes(*bounds: tuple[float, ...]) -> Trimesh:
    return reduce(operator.add, (creation.box(bounds=np.reshape(corners, (2, 3))) for corners in bounds))


def _turned(*profile: tuple[float, float]) -> Trimesh:
    return creation.revolve(np.array(profile, float), sections=16)


@cache
def _meshes() -> list[Mesh]:
    legs = [(x, y, 0, x + 1, y + 1, 4) for x in (0, 7) for y in (0, 7)]
    shapes = [
        _boxes(*legs, (0, 0, 4, 8, 8, 5), (0, 0, 5, 1, 8, 11)),  # a chair
        _boxes(*legs, (-1, -1, 4, 9, 9, 5)),  # a table
        _boxes((0, 0, 0, 8, 5, 2), (0, 0, 2, 2, 5, 8)),  # a bracket
        _boxes((0, 0, 0, 2, 4, 6), (6, 0, 0, 8, 4, 6), (0, 0, 6, 8, 4, 8)),  # an arch
        _boxes((0, 3, 3, 8, 5, 5), (3, 0, 3, 5, 8, 5), (3, 3, 0, 5, 5, 8)),  # a jack
        _boxes(*((0, 0, z, 5, 8, z + 0.6) for z in (0, 4, 8)), (0, 0, 0, 0.6, 8, 8)),  # a bookcase
        creation.torus(3, 1, major_sections=16, minor_sections=8),
        _turned((0, 0), (3, 0), (3.5, 7), (3, 7), (2.6, 0.6), (0, 0.6)),  # a cup
        _turned((0, 0), (2, 0), (4, 3.5), (3.5, 3.5), (1.8, 0.5), (0, 0.5)),  # a bowl
        _turned((0, 0), (2.5, 0), (0.4, 1), (0.4, 5), (3.5, 5), (1.5, 9), (0, 9)),  # a lamp
    ]
    return [Mesh((s.vertices - s.bounds.mean(axis=0)) * 2 * HALF_EXTENT / s.extents.max(), s.faces) for s in shapes]


def mesh_scene(scene: Scene, rng: Generator) -> Layout:
    """Each mesh stands where a cube would, or as much further out as it takes to clear the upright arms."""
    cubes = cube_scene(scene, rng).scene
    scene = scene.with_object("table", cubes.objects["table"].shapes, cubes.objects["table"].pose)
    for index, cube in enumerate(body for name, body in cubes.objects.items() if name != "table"):
        mesh, centre = _meshes()[rng.integers(len(_meshes()))], np.maximum(cube.pose[:3, 3], [-9, -9, HALF_EXTENT])
        while True:
            space = Space(trial := scene.with_object(f"mesh_{index}", mesh, centre), whole_group(scene))
            if space.free(np.zeros(space.dof)):
                break
            centre = centre * [1.05, 1.05, 1.0]
        scene = trial
    return Layout(scene)
