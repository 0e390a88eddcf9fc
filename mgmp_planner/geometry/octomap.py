"""Decodes an OcTree, in either of OctoMap's encodings, into its occupied cells."""

import numpy as np

from ..bounds import MAX_CELLS, require_at_most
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


def decode_octomap(data: bytes, binary: bool, resolution: float) -> list[Cells]:
    """One Cells, or none if nothing is occupied. An unchanged map is not decoded again."""

    def decode() -> list[Cells]:
        stream = np.frombuffer(data, np.uint8)
        count = octree.occupied_cells(stream, binary, np.empty((0, 4)))
        if count < 0:
            raise InputError(f"its data, read with binary = {str(binary).lower()}, {_FAULTS[count]}")
        require_at_most(count, MAX_CELLS, "occupied cells")
        cubes = np.empty((count, 4))
        octree.occupied_cells(stream, binary, cubes)
        cubes *= resolution
        return [Cells(cubes)] if count else []

    if not resolution > 0:
        raise InputError(f"its resolution must be positive, not {resolution}")
    return _decoded.get(digest(data, binary, resolution), decode)
