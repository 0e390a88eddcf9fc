"""Walks OctoMap's two serialisations of an OcTree."""

import numpy as np

from ..arrays import Array
from .compile import helper, kernel

DEPTH = 16
TRUNCATED, TOO_DEEP, TRAILING_BYTES = -1, -2, -3


@helper
def _record(cells: Array, count: int, x: float, y: float, z: float, half: float) -> int:
    if count < len(cells):
        cells[count, 0], cells[count, 1], cells[count, 2], cells[count, 3] = x, y, z, half
    return count + 1


@kernel
def occupied_cells(stream: Array, binary: bool, cells: Array) -> int:
    """Write the occupied cubes (centre, half edge; in voxels) that fit in `cells`. Returns their total or an error."""
    stack = np.empty((8 * DEPTH + 8, 4))
    _record(stack, 0, 0.0, 0.0, 0.0, 2.0 ** (DEPTH - 1))
    top, count, at = 1, 0, 0
    while top:
        top -= 1
        x, y, z, half = stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3]
        if at + (2 if binary else 5) > len(stream):
            return TRUNCATED
        if binary:
            codes, at = np.int64(stream[at]) | np.int64(stream[at + 1]) << 8, at + 2
        else:
            magnitude = stream[at] | stream[at + 1] | stream[at + 2] | stream[at + 3] & 127
            codes, occupied, at = np.int64(stream[at + 4]), stream[at + 3] < 128 or magnitude == 0, at + 5
            if codes == 0 and occupied:  # a leaf whose float32 log-odds are not negative
                count = _record(cells, count, x, y, z, half)
        if codes and half < 1.0:
            return TOO_DEEP
        for child in range(7, -1, -1):
            code = codes >> 2 * child & 3 if binary else 3 * (codes >> child & 1)
            u, v, s = (
                x + half * ((child & 1) - 0.5),
                y + half * ((child >> 1 & 1) - 0.5),
                z + half * ((child >> 2) - 0.5),
            )
            if code == 3:
                top = _record(stack, top, u, v, s, 0.5 * half)
            elif code == 2:
                count = _record(cells, count, u, v, s, 0.5 * half)
    return count if at == len(stream) else TRAILING_BYTES
