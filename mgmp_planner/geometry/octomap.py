"""Decodes an OcTree, in either of OctoMap's encodings, into its occupied cells."""

import numpy as np

from ..arrays import Array
from ..bounds import MAX_CELLS, MAX_LENGTH, require_at_most
from ..deadline import unless_late
from ..errors import InputError
from ..kernels import octree
from ..recent import Recent
from ..storage import digest
from .shapes import Cells

_FAULTS = {
    octree.TRUNCATED: "ends before its tree does: it is truncated",
    octree.TOO_DEEP: f"describes a tree deeper than {octree.DEPTH} levels",
    octree.TRAILING_BYTES: "goes on after its tree ends",
}
_decoded: Recent[list[Cells]] = Recent(64 * 2**20, lambda found: 2**20 + sum(c.cubes.nbytes for c in found))


def _decode(stream: Array, binary: bool, resolution: float, key: str) -> list[Cells]:
    count = octree.occupied_cells(stream, binary, np.empty((0, 4)))
    if count < 0:
        raise InputError(f"its data, read with binary = {str(binary).lower()}, {_FAULTS[count]}")
    require_at_most(count, MAX_CELLS, "occupied cells")
    if not count:
        return []
    cubes = np.empty((count, 4))
    octree.occupied_cells(stream, binary, cubes)
    cubes *= resolution
    cubes.flags.writeable = False
    cells = Cells(cubes)
    vars(cells)["key"] = key  # the stream is far shorter than the cubes
    return [cells]


def decode_octomap(data: bytes | Array, binary: bool, resolution: float) -> list[Cells]:
    """One Cells, or none if nothing is occupied. An unchanged map is not decoded again."""
    if not 0 < resolution <= MAX_LENGTH:
        raise InputError(f"its resolution must be a positive length, not {resolution}")
    stream = np.frombuffer(data, np.uint8)
    stream.flags.writeable = False  # one type for the kernel, whatever holds the bytes
    key = digest(stream, binary, resolution)
    if (found := _decoded.find(key)) is not None:
        return found
    return unless_late(
        "reading the octomap",
        len(stream),
        lambda: _decoded.get(key, lambda: _decode(stream, binary, resolution, key)),
        ("octomap", key),
    )
