"""Reads mesh files through trimesh, which is slow to import, and keeps the arrays in the disk cache."""

import io
from pathlib import Path

import numpy as np

from ..errors import InputError, context
from ..files import read_bytes
from ..storage import Arrays, cached_arrays, digest
from .shapes import Mesh


def read_mesh(path: Path | str, scale: tuple[float, float, float] = (1.0, 1.0, 1.0)) -> Mesh:
    """STL, OBJ, PLY, COLLADA or GLB, in metres."""
    content, kind = read_bytes(path), Path(path).suffix.lower().lstrip(".")

    def parse() -> Arrays:
        import trimesh

        try:
            scene = trimesh.load_scene(io.BytesIO(content), file_type=kind, skip_materials=True)
            mesh = (scene.convert_units("meters") if kind == "dae" and scene.units else scene).to_mesh()
        except Exception as error:  # each of trimesh's loaders fails in its own way
            raise InputError(f"it cannot be read as a {kind!r} mesh: {error}") from error
        return {"vertices": np.asarray(mesh.vertices), "faces": np.asarray(mesh.faces)}

    with context(str(path)):
        arrays = cached_arrays("meshes", digest(content, kind), parse)
        return Mesh(arrays["vertices"] * scale, arrays["faces"])
