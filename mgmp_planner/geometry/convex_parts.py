"""Splits a link's mesh into its connected parts, and finds those whose convex hull can stand for them."""

import numpy as np

from ..arrays import Array
from ..storage import Arrays
from .mesh_files import merged
from .shapes import Mesh

MOST_PARTS, MOST_HULL_VERTICES = 16, 1024
CONVEX_WITHIN = 3e-4  # metres between a part and its hull


def _hull(vertices: Array, faces: Array) -> tuple[Array | None, bool]:
    from scipy.spatial import ConvexHull, QhullError

    try:
        hull = ConvexHull(vertices)
    except QhullError:  # flat
        return None, False
    if len(hull.vertices) > MOST_HULL_VERTICES:
        return None, False
    corners = vertices[faces]
    area = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).sum() / 2
    edges = np.sort(np.stack([faces, np.roll(faces, 1, axis=1)], axis=-1).reshape(-1, 2), axis=1)
    closed = not (
        np.unique(edges[:, 0].astype(np.int64) * len(vertices) + edges[:, 1], return_counts=True)[1] % 2
    ).any()
    probes = np.concatenate([vertices, corners.mean(axis=1), vertices[edges].mean(axis=1)])
    convex = closed and abs(area / hull.area - 1) < 0.02 and all(
        (chunk @ hull.equations[:, :3].T + hull.equations[:, 3]).max(axis=1).min() > -CONVEX_WITHIN
        for chunk in np.array_split(probes, 1 + len(probes) // 2048)
    )  # fmt: skip
    return vertices[hull.vertices], convex


def convex_parts(mesh: Mesh) -> Arrays:
    """`vertices<i>`, `faces<i>` and perhaps `hull<i>` for each part, and a `convex` flag for each."""
    from scipy.sparse import coo_matrix  # SciPy loads only when the cache has no answer
    from scipy.sparse.csgraph import connected_components

    vertices, indices = merged(mesh.vertices)
    faces = indices[mesh.faces]
    links = coo_matrix((np.ones(faces.size), (faces.ravel(), np.roll(faces, 1, axis=1).ravel())), (len(vertices),) * 2)
    labels = connected_components(links, directed=False)[1][faces[:, 0]]
    if len(np.unique(labels)) > MOST_PARTS:
        labels[:] = 0
    arrays: Arrays = {}
    flags = []
    for i, label in enumerate(np.unique(labels)):
        used, renumbered = np.unique(faces[labels == label], return_inverse=True)
        arrays[f"vertices{i}"], arrays[f"faces{i}"] = vertices[used], renumbered.reshape(-1, 3)
        hull, convex = _hull(arrays[f"vertices{i}"], arrays[f"faces{i}"])
        flags.append(convex)
        if hull is not None:
            arrays[f"hull{i}"] = hull
    return arrays | {"convex": np.array(flags)}
