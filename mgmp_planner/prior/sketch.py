"""A quick likeness of a problem's collision world. It guides the prior and the search, and never grants anything."""

import numpy as np

from ..kernels.memory import Table
from ..kernels.tables import World
from ..problem.space import Space


def sketch(space: Space) -> Table[World]:
    """Spheres are slimmed to the average surface, and links whose spheres meet in any posture may touch."""
    world, spheres = space.lenient_world(), space.arm.spheres.astype(np.float32)
    spheres[:, 3] -= 0.4 * (spheres[:, 3] - spheres[:, 4].clip(0))
    world.set(spheres=spheres)
    return world
