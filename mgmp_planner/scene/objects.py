"""What a scene holds: objects in the world, and objects that the robot carries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ..arrays import Array
from ..geometry.pieces import piece_table
from ..geometry.shapes import Placed
from ..geometry.solid import Solid, solid
from ..kernels.memory import Table
from ..kernels.tables import Piece

OCTOMAP = "<octomap>"


@dataclass(frozen=True, eq=False)
class SceneObject:
    """`pose` is in the planning frame, or in the link's frame once attached. Shapes and subframes are in `pose`."""

    shapes: tuple[Placed, ...]
    pose: Array
    subframes: Mapping[str, Array] = field(default_factory=dict)

    @cached_property
    def pieces(self) -> Table[Piece]:
        """This object's part of the distance field."""
        return piece_table(Placed(shape, self.pose @ at) for shape, at in self.shapes)


@dataclass(frozen=True, eq=False)
class Attached:
    link: str
    body: SceneObject
    touch_links: frozenset[str]

    @cached_property
    def solid(self) -> Solid:
        return solid(self.body.shapes)

    @cached_property
    def key(self) -> tuple[object, ...]:
        return self.link, self.solid.key, self.body.pose.tobytes(), self.touch_links
