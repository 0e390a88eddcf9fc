"""What the bundled priors were trained on. Sources take turns, so one that is listed twice counts twice."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..bench.tasks import worlds
from ..robot.load import bundled_robot
from ..scene.scene import Scene
from .data import Source
from .layouts import Layout, Workspace, furnished


@dataclass(frozen=True)
class _TaskLayout:
    make: Callable[[Scene, Generator], Layout]

    def __call__(self, scene: Scene, _: Workspace, rng: Generator) -> Layout:
        return self.make(scene, rng)

    def __str__(self) -> str:
        return self.make.__name__


@dataclass(frozen=True)
class _BesideRestingArm:
    group: str

    def __call__(self, scene: Scene, workspace: Workspace, rng: Generator) -> Layout:
        """Furniture in front of both arms, with the other arm in one of its named postures."""
        states = list(scene.robot.group(self.group).states.values())
        both = Workspace(np.concatenate([workspace.shoulders, workspace.shoulders * [1, -1, 1]]), workspace.reach)
        return furnished(scene.with_positions(states[rng.integers(1, len(states))]), both, rng)

    def __str__(self) -> str:
        return f"furnished, beside {self.group}"


def kuka() -> list[Source]:
    one, two, cubes = Scene(bundled_robot("kuka")), Scene(bundled_robot("dual_kuka")), _TaskLayout(worlds.cube_scene)
    furniture, blocks, pair = Source(one, "arm"), Source(one, "arm", cubes), Source(two, "both_arms", cubes)
    return [furniture, blocks, pair, furniture, blocks, furniture, pair, Source(two, "both_arms"), blocks, furniture]


def baxter() -> list[Source]:
    scene = Scene(bundled_robot("baxter"))
    left = Source(scene, "left_arm", _BesideRestingArm("right_arm"))
    right = Source(scene, "right_arm", _BesideRestingArm("left_arm"))
    return [left, right] * 4 + [Source(scene, "both_arms")]


def maze() -> list[Source]:
    makers = worlds.ring_maze, worlds.square_maze, worlds.ring_maze, worlds.concave_maze, worlds.ring_maze
    return [Source(Scene(worlds.maze_robot()), "point", _TaskLayout(make)) for make in makers]


BUNDLED = {"kuka": kuka, "baxter": baxter, "maze": maze}
