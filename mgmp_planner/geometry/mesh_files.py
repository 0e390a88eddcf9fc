"""Reads mesh files as MoveIt does. The readers are slow to import, so their arrays are kept in the disk cache."""

import io
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..bounds import MAX_TRIANGLES, require_at_most
from ..errors import InputError, context
from ..files import read_bytes
from ..storage import Arrays, cached_arrays, digest
from .shapes import Mesh

FORMATS = ("stl", "obj", "dae", "ply", "glb", "off")
READER_VERSION = 2  # raise it when reading changes, so that stored results are made again
LARGEST_UNSCALED = 10.0  # metres; a COLLADA mesh in another unit that is larger than this was not meant as metres
_GEOMETRY = {"asset", "library_geometries", "library_nodes", "library_visual_scenes", "scene"}
_DECIMALS = {"float_array", "matrix", "translate", "rotate", "scale"}
_LOOKS = {"bind_material", "instance_light", "instance_camera", "extra", "contributor", "created", "modified"}


def _read_collada(content: bytes) -> tuple[Array, float]:
    """Corners, and the file's unit. All but geometry goes first: a fault in a material must not lose triangles."""
    import collada

    root = ElementTree.fromstring(content)
    for parent in root.iter():
        for child in list(parent):
            tag = child.tag.rpartition("}")[2]
            if tag == "instance_controller":
                raise InputError("it has a skinned mesh; export plain geometry")
            if tag in _DECIMALS and child.text:  # some exporters write them with their locale's comma
                child.text = child.text.replace(",", ".")
            if tag in _LOOKS or (parent is root and tag not in _GEOMETRY):
                parent.remove(child)
    document = collada.Collada(io.BytesIO(ElementTree.tostring(root)))
    corners = [np.empty((0, 3, 3))]
    for geometry in document.scene.objects("geometry"):
        for primitive in geometry.primitives():
            if len(primitive) and not isinstance(primitive, collada.lineset.BoundLineSet):
                triangles = primitive.triangleset() if hasattr(primitive, "triangleset") else primitive
                corners.append(triangles.vertex[triangles.vertex_index])
    return np.concatenate(corners), document.assetInfo.unitmeter or 1.0


def _read_other(content: bytes, kind: str) -> Array:
    import trimesh

    scene = trimesh.load_scene(io.BytesIO(content), file_type=kind, skip_materials=True, process=False)
    parts = [part.triangles for part in scene.dump() if isinstance(part, trimesh.Trimesh)]
    return np.concatenate([np.empty((0, 3, 3)), *parts])


def merged(points: Array) -> tuple[Array, Array]:
    """The distinct points, and for each given point its index among them."""
    points = points + 0.0  # -0 is 0
    bits = points.view(np.uint64)
    names = np.zeros(len(points), np.uint64)
    for column in bits.T:  # sorting by a hash is many times quicker than by rows
        names = (names ^ column ^ column >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    order = np.argsort(names)
    ordered, first = points[order], np.ones(len(points), bool)
    first[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    indices = np.empty(len(points), np.int32)
    indices[order] = np.cumsum(first) - 1
    return ordered[first], indices


def _parse(content: bytes, kind: str) -> Arrays:
    if kind == "stl" and len(content) % 50 == 34 and int.from_bytes(content[80:84], "little") == len(content) // 50 - 1:
        require_at_most(len(content) // 50 - 1, MAX_TRIANGLES, "triangles")
    try:
        corners, unit = _read_collada(content) if kind == "dae" else (_read_other(content, kind), 1.0)
    except InputError:
        raise
    except Exception as error:  # each reader fails in its own way
        raise InputError(f"it cannot be read as {kind.upper()}: {error}") from error
    if not len(corners):
        raise InputError(f"it holds no triangles, or is not whole and valid {kind.upper()}")
    require_at_most(len(corners), MAX_TRIANGLES, "triangles")
    vertices, indices = merged(corners.reshape(-1, 3))
    return {"vertices": vertices, "faces": indices.reshape(-1, 3), "unit": np.array(unit)}


def read_mesh(path: Path | str, scale: float | tuple[float, float, float] = 1.0) -> Mesh:
    """STL, OBJ, COLLADA, PLY, GLB or OFF. As in MoveIt, its numbers times `scale` are metres along the link's axes.

    So a COLLADA file's unit and up axis change nothing.
    """
    content, kind = read_bytes(path), Path(path).suffix.lower().lstrip(".")
    with context(str(path)):
        if kind not in FORMATS:
            raise InputError(f"a mesh file's name must end in one of .{', .'.join(FORMATS)}")
        arrays = cached_arrays("meshes", digest(READER_VERSION, content, kind), lambda: _parse(content, kind))
        mesh, unit = Mesh(arrays["vertices"] * scale, arrays["faces"]), float(arrays["unit"])
        if unit < 1.0 and np.all(np.equal(scale, 1)) and (size := np.ptp(mesh.vertices, 0).max()) > LARGEST_UNSCALED:
            raise InputError(
                f"it declares a unit of {unit:g} m, which MoveIt ignores, so it would be {size:.0f} m long; "
                f'give it scale="{unit:g} {unit:g} {unit:g}"'
            )
        return mesh
