"""Grows shapes as MoveIt's link padding and scale do."""

import numpy as np

from ..arrays import Array
from .shapes import Box, Cone, Cylinder, Mesh, Shape, Sphere


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-300)


def _vertex_normals(mesh: Mesh) -> Array:
    """Each face counts by its angle at the vertex."""
    corners = mesh.vertices[mesh.faces]
    sides = np.roll(corners, -1, axis=1) - corners
    cosines = -(_unit(sides) * _unit(np.roll(sides, 1, axis=1))).sum(axis=2, keepdims=True)
    shares = np.arccos(cosines.clip(-1, 1)) * _unit(np.cross(sides[:, 0], sides[:, 1]))[:, None]
    sums = [np.bincount(mesh.faces.ravel(), shares[..., k].ravel(), len(mesh.vertices)) for k in range(3)]
    return _unit(np.column_stack(sums))


def _is_shell(mesh: Mesh) -> bool:
    """Is each edge walked as often in one direction as in the other?"""
    tails, heads = mesh.faces.astype(np.int64).ravel(), np.roll(mesh.faces, 1, axis=1).astype(np.int64).ravel()
    return np.array_equal(np.sort(tails << 32 | heads), np.sort(heads << 32 | tails))


def _padded_mesh(mesh: Mesh, scale: float, padding: float) -> list[Shape]:
    """MoveIt's rule alone would shrink a mesh that is inside out, and move an open one off its surface."""
    centre = mesh.vertices.mean(axis=0)
    scaled = centre + (mesh.vertices - centre) * scale
    if not padding:
        return [Mesh(scaled, mesh.faces)]
    shift = padding * _vertex_normals(mesh)
    if not _is_shell(mesh):
        return [Mesh(scaled + shift, mesh.faces), Mesh(scaled, mesh.faces)]
    volume = np.linalg.det((mesh.vertices - centre)[mesh.faces]).sum()
    return [Mesh(scaled + np.copysign(1.0, volume) * shift, mesh.faces)]


def padded(shape: Shape, scale: float, padding: float) -> list[Shape]:
    """Shapes that together stand for the grown one, in its frame."""
    if isinstance(shape, Box):
        return [Box(*(length * scale + 2 * padding for length in (shape.x, shape.y, shape.z)))]
    if isinstance(shape, Sphere):
        return [Sphere(shape.radius * scale + padding)]
    if isinstance(shape, Cylinder | Cone):
        return [type(shape)(shape.height * scale + 2 * padding, shape.radius * scale + padding)]
    assert isinstance(shape, Mesh)
    return _padded_mesh(shape, scale, padding)
