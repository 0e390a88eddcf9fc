"""A quick likeness of a problem's collision world. It guides the prior and the search, and never grants anything."""

import numpy as np

from ..kernels.memory import Table
from ..kernels.probes import allow_neighbours
from ..kernels.tables import World
from ..problem.space import Space

NEIGHBOURS = 0.01  # metres


def sketch(space: Space) -> Table[World]:
    """Spheres are slimmed to the average surface, and links whose spheres meet in any posture may touch."""
    world, spheres = space.world.copy(), space.arm.spheres.astype(np.float32)
    world.set(self_gaps=space.arm.self_gaps.copy())
    allow_neighbours(world, NEIGHBOURS)
    spheres[:, 3] -= 0.4 * (spheres[:, 3] - spheres[:, 4].clip(0))
    world.set(spheres=spheres)
    return world
