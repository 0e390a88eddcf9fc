"""What a scene holds: objects in the world, and objects that the robot carries."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..arrays import Array
from ..deadline import in_time
from ..geometry.pieces import piece_row, table_of
from ..geometry.poses import composed
from ..geometry.shapes import Placed
from ..geometry.solid import Solid, solid
from ..geometry.trees import Tree
from ..kernels.memory import Table
from ..kernels.tables import Piece
from ..recent import cached

OCTOMAP = "<octomap>"
BUILDING = "building the distance field"


@dataclass(frozen=True, eq=False, init=False)
class SceneObject:
    """`pose` is in the planning frame, or in the link's frame once attached. Shapes and subframes are in `pose`."""

    shapes: tuple[Placed, ...]
    pose: Array
    subframes: Mapping[str, Array]

    def __init__(self, shapes: tuple[Placed, ...], pose: Array, subframes: Mapping[str, Array] | None = None) -> None:
        values = self.__dict__  # a frozen dataclass's own way is three times slower
        values["shapes"], values["pose"], values["subframes"] = shapes, pose, subframes or {}

    def part(self) -> tuple[bytes, list[Tree]]:
        """This object's rows of the distance field, and the trees that they point into."""
        if (part := self.__dict__.get("_part")) is None:
            trees: list[Tree] = []
            if len(self.shapes) == 1:
                shape, at = self.shapes[0]
                rows = piece_row(shape, composed(self.pose, at), trees)
            else:
                rows = b"".join(
                    [piece_row(shape, self.pose @ at, trees) for shape, at in in_time(self.shapes, BUILDING)]
                )
            part = self.__dict__["_part"] = rows, trees
        return part

    @property
    def pieces(self) -> Table[Piece]:
        rows, trees = self.part()
        return table_of(bytearray(rows), trees)


@dataclass(frozen=True, eq=False)
class Attached:
    link: str
    body: SceneObject
    touch_links: frozenset[str]

    @cached
    def solid(self) -> Solid:
        return solid(self.body.shapes)

    @cached
    def key(self) -> tuple[object, ...]:
        return self.link, self.solid.key, self.body.pose.tobytes(), self.touch_links
