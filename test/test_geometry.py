"""Distance fields, fitted spheres and mesh files, against trimesh and closed forms."""

import numpy as np
import pytest
import trimesh
from planner_cases import cube_mesh, puck

import mgmp_planner as mp
from mgmp_planner.bench.large_inputs import boulder, terrain
from mgmp_planner.bench.scale import scale_table
from mgmp_planner.geometry.solid import solid
from mgmp_planner.geometry.trees import FEW


def field_of(shape, pose=(0, 0, 0)):
    return mp.Scene(puck()).with_object("it", shape, pose).field


def surface_distances(corners, points):
    nearest = [trimesh.triangles.closest_point(corners, np.tile(point, (len(corners), 1))) for point in points]
    return np.linalg.norm(np.array(nearest) - points[:, None], axis=2).min(axis=1)


@pytest.mark.parametrize("triangles", [30, 800, 3 * FEW])
@pytest.mark.parametrize("closed", [True, False])
def test_the_distance_to_a_mesh_is_exact(triangles, closed):
    rng, (vertices, faces) = np.random.default_rng(triangles), boulder(triangles, 0, 2.0)
    faces = faces[trimesh.triangles.area(vertices[faces]) > 1e-9]
    faces = faces if closed else faces[rng.random(len(faces)) < 0.7]
    points = rng.normal(0, 1.5, (30, 3))
    distances = field_of(mp.Mesh(vertices, faces))(points).distance
    assert np.abs(distances) == pytest.approx(surface_distances(vertices[faces], points), abs=1e-5)
    radii = np.linalg.norm(points, axis=1)
    assert (distances[radii > 2.3] > 0).all() and ((distances[radii < 1.3] < 0) == closed).all()


def test_a_heap_of_slivers_and_repeats_is_measured_too():
    rng = np.random.default_rng(0)
    corners = rng.normal(size=(FEW, 1, 3)) ** 5 + rng.normal(size=(FEW, 3, 3)) * [1, 1e-2, 1e-2]
    corners, points = np.concatenate([corners, corners[:1].repeat(FEW, axis=0)]), rng.normal(0, 3, (20, 3))
    field = field_of(mp.Mesh(corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3)))
    assert np.abs(field(points).distance) == pytest.approx(surface_distances(corners[:FEW], points), abs=2e-4)


@pytest.mark.parametrize("count", [4, 400, 4 * FEW])
def test_the_distance_to_cells_is_exact(count):
    cubes, points = terrain(count, 0), np.random.default_rng(count).uniform(-2.5, 2.5, (40, 3))
    outside = np.maximum(np.abs(points[:, None] - cubes[:, :3]) - cubes[:, 3:], 0)
    expected = np.linalg.norm(outside, axis=2).min(axis=1)
    assert field_of(mp.Cells(cubes))(points).distance.clip(0) == pytest.approx(expected, abs=1e-5)


SHAPES = {
    "box": (mp.Box(0.4, 0.05, 0.2), trimesh.creation.box([0.4, 0.05, 0.2])),
    "rod": (mp.Cylinder(0.5, 0.01), trimesh.creation.cylinder(0.01, 0.5, sections=128)),
    "cone": (mp.Cone(0.3, 0.1), trimesh.creation.cone(0.1, 0.3, 256).apply_translation([0, 0, -0.15])),
    "mesh": (mp.Mesh(*boulder(2000, 1)), trimesh.Trimesh(*boulder(2000, 1))),
    "sheet": (mp.Mesh(np.eye(3) / 4, [[0, 1, 2]]), trimesh.Trimesh(np.eye(3) / 4, [[0, 1, 2]])),
}


@pytest.mark.parametrize("kind", SHAPES)
def test_the_gradient_leads_straight_to_the_surface(kind):
    (shape, mesh), at = SHAPES[kind], mp.pose_from_rpy((1, 2, 3), (0.3, 0.4, 0.5))
    points = np.random.default_rng(0).normal([1, 2, 3], 0.15, (25, 3))
    sample = field_of(shape, at)(points)
    feet = (points - sample.distance[:, None] * sample.gradient - at[:3, 3]) @ at[:3, :3]
    assert surface_distances(mesh.triangles * 100, feet * 100).max() < 0.01  # centimetres suit trimesh's tolerances


@pytest.mark.parametrize("kind", SHAPES)
def test_fitted_spheres_enclose_the_surface(kind):
    shape, mesh = SHAPES[kind]
    spheres = solid((mp.Placed(shape),)).spheres
    points = np.concatenate([mesh.vertices, trimesh.sample.sample_surface(mesh, 5000, seed=0)[0]])
    assert (np.linalg.norm(points[:, None] - spheres[:, :3], axis=2) <= spheres[:, 3]).any(axis=1).all()


@pytest.mark.parametrize("suffix", ["stl", "obj", "dae", "ply", "glb", "off"])
def test_each_mesh_format_gives_the_same_solid(tmp_path, suffix):
    trimesh.Trimesh(*cube_mesh()).export(path := tmp_path / f"pièce 1.{suffix}")
    field = field_of(mp.read_mesh(path.rename(path.with_suffix(f".{suffix.upper()}")), (1, 2, 3)))
    assert field([[1, 0, 0], [0, 2, 0], [0, 0, 3], [0, 0, 0]]).distance == pytest.approx([0.5, 1, 1.5, -0.5])


def test_the_scale_benchmark_solves_every_case():
    report = scale_table([0.01])
    assert all(case in report for case in ("10 objects", "5,000 triangles", "10,000 cells", "pose goal"))
    assert not any(code.name in report for code in mp.ErrorCode) and "solved" not in report
