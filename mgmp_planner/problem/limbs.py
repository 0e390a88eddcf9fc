"""Parts of a group that move independently of each other, such as two arms.

Two arms that must each leave a shelf rarely do so by one lucky sample. Searched apart, their efforts add.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..kernels.memory import Table
from ..kernels.tables import Frame, World
from ..kernels.vectors import LANES


class Limb(NamedTuple):
    variables: slice
    frames: range
    table: Table[Frame]  # with its own variables numbered from zero
    partners: Array

    def alone(self, world: Table[World], lower: Array, upper: Array) -> Table[World]:
        """The group's world without the other limbs. The two share their scratch space."""
        limb = world.copy()
        limb.set(
            dof=self.variables.stop - self.variables.start,
            lower=lower[self.variables],
            upper=upper[self.variables],
            frames=self.table,
            first_frame=self.frames.start,
            end_frame=self.frames.stop,
            partners=self.partners,
        )
        return limb


def limb_frames(frames: Array) -> list[range]:
    """For each joint that hangs from the fixed links, all that it carries. `frames` are in depth-first order."""
    firsts = [*np.flatnonzero(frames["parent"][1:] == 0) + 1, len(frames)]
    return list(map(range, firsts, firsts[1:]))


def limbs_of(frames: Array, partners: Array) -> list[Limb]:
    """Two or more, or none."""
    limbs, taken = [], 0
    for span in limb_frames(frames):
        variables = sorted(set(frames["variable"][span].tolist()))
        if variables != list(range(taken, taken + len(variables))):  # a mimic ties two of them together
            return []
        own, mask = frames.copy(), np.zeros(partners.shape[1], np.int64)
        own["variable"] -= taken
        for index in span:
            mask[index // LANES] |= 1 << index % LANES
        limbs.append(Limb(slice(taken, taken + len(variables)), span, Frame.table(own), partners & mask))
        taken += len(variables)
    return limbs if len(limbs) > 1 else []
