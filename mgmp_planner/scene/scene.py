"""A planning scene. It never changes: each method returns a new one that shares what stayed the same."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from dataclasses import field as declared
from typing import Any

from ..arrays import Array
from ..bounds import MAX_HELD, MAX_LENGTH, require_at_most, require_coordinate, require_length
from ..errors import ErrorCode, InputError, context, unknown
from ..geometry.pieces import PLANE_REACH
from ..geometry.poses import IDENTITY, checked, composed, inverse
from ..geometry.shapes import Placed, Plane, Shape, placed
from ..robot.allowed import AllowedContacts
from ..robot.model import Robot
from .field import DistanceField, Objects
from .objects import Attached, SceneObject

_UNSET = AllowedContacts()


def _body(name: str, shapes: Any, pose: Any = IDENTITY, subframes: Mapping[str, Array] | None = None) -> SceneObject:
    with context(f"object {name!r}"):
        frames = {key: checked(value, f"subframe {key!r}") for key, value in (subframes or {}).items()}
        if not (listed := placed(shapes)):
            raise InputError("it has no shapes")
        return SceneObject(listed, checked(pose, "its pose"), frames)


@dataclass(frozen=True, eq=False)
class Scene:
    robot: Robot
    positions: Mapping[str, float] = declared(default_factory=dict)  # of every joint that moves by itself
    base: Array = declared(default_factory=lambda: IDENTITY)  # the root link in the planning frame
    objects: Objects = declared(default_factory=Objects)
    attached: Mapping[str, Attached] = declared(default_factory=dict)
    allowed: AllowedContacts = _UNSET  # the SRDF's, unless given
    padding: Mapping[str, float] = declared(default_factory=dict)
    scale: Mapping[str, float] = declared(default_factory=dict)
    frames: Mapping[str, Array] = declared(default_factory=dict)  # fixed in the planning frame

    def __post_init__(self) -> None:
        if self.positions.keys() != self.robot.default_positions.keys():
            object.__setattr__(self, "positions", self._overlaid(self.robot.default_positions, self.positions))
        if type(self.objects) is not Objects:
            object.__setattr__(self, "objects", Objects(self.objects))
        if self.allowed is _UNSET:
            object.__setattr__(self, "allowed", self.robot.allowed)

    def __repr__(self) -> str:
        return f"Scene({self.robot.name!r}, {len(self.objects)} objects, attached={list(self.attached)})"

    def changed(self, **values: Any) -> "Scene":
        """As dataclasses.replace, but several times quicker, for values that are known to be whole and valid."""
        scene = object.__new__(Scene)
        scene.__dict__.update(self.__dict__, **values)
        return scene

    @property
    def field(self) -> DistanceField:
        if self.base is not IDENTITY and math.hypot(*self.base[:3, 3].tolist()) > PLANE_REACH / 2:
            for name, body in self.objects.items():
                if any(isinstance(shape, Plane) for shape, _ in body.shapes):
                    raise InputError(f"the plane {name!r} needs the robot within {PLANE_REACH / 2:g} m of the origin")
        return self.objects.field

    def _overlaid(self, base: Mapping[str, float], positions: Mapping[str, float]) -> dict[str, float]:
        result = dict(base)
        for name, value in positions.items():
            if name not in result:
                self.robot.joint(name)  # fixed and mimic joints are known, and have no position of their own
                continue
            if not abs(value) <= MAX_LENGTH:
                require_coordinate(value, f"the position of {name}")
            result[name] = float(value)
        return result

    def with_positions(self, positions: Mapping[str, float]) -> "Scene":
        """The named joints move; the others stay."""
        return self.changed(positions=self._overlaid(self.positions, positions))

    def with_object(
        self,
        name: str,
        shapes: Shape | Placed | Iterable[Shape | Placed],
        pose: Any = IDENTITY,
        subframes: Mapping[str, Array] | None = None,
    ) -> "Scene":
        """Add or replace a world object. `pose` is a 4x4 matrix or a position, in the planning frame."""
        return self.changed(objects=self.objects.with_entry(name, _body(name, shapes, pose, subframes)))

    def with_objects(self, objects: Iterable[tuple[Any, ...]]) -> "Scene":
        """As `with_object` for each tuple of its arguments, without a copy of the world for each."""
        world = Objects(self.objects)
        world.update((entry[0], _body(*entry)) for entry in objects)
        return self.changed(objects=world)

    def world_object(self, name: str) -> SceneObject:
        if name not in self.objects:
            raise unknown("object", name, self.objects, ErrorCode.INVALID_OBJECT_NAME)
        return self.objects[name]

    def with_object_moved(self, name: str, pose: Any) -> "Scene":
        old = self.world_object(name)
        body = SceneObject(old.shapes, checked(pose, f"the pose of {name!r}"), old.subframes)
        return self.changed(objects=self.objects.with_entry(name, body))

    def without_object(self, name: str) -> "Scene":
        self.world_object(name)
        return self.changed(objects=self.objects.without(name), allowed=self.allowed.without([name]))

    def attaching(self, name: str, link: str, touch_links: Iterable[str] | None = None) -> "Scene":
        """Fix a world object to a link where it stands. It may touch `touch_links`: by default, just that link."""
        body = self.world_object(name)
        touching = frozenset([link] if touch_links is None else touch_links)
        for known in (link, *touching):
            self.robot.require_link(known)
        require_at_most(len(self.attached.keys() | {name}), MAX_HELD, "attached objects")
        held = Attached(link, replace(body, pose=inverse(self.frame_pose(link)) @ body.pose), touching)
        return self.changed(objects=self.objects.without(name), attached={**self.attached, name: held})

    def detaching(self, name: str) -> "Scene":
        """Put a held object back in the world where it is now. As in MoveIt, a namesake there stays instead."""
        if name not in self.attached:
            raise unknown("attached object", name, self.attached, ErrorCode.INVALID_OBJECT_NAME)
        held = self.attached[name]
        body = replace(held.body, pose=self.frame_pose(held.link) @ held.body.pose)
        attached = {key: other for key, other in self.attached.items() if key != name}
        objects = self.objects if name in self.objects else self.objects.with_entry(name, body)
        return self.changed(objects=objects, attached=attached)

    def allowing(self, first: str, second: str, allowed: bool = True) -> "Scene":
        """Let two links or objects touch, or forbid it."""
        return self.changed(allowed=self.allowed.with_pairs([(first, second)], allowed))

    def with_padding(self, padding: Mapping[str, float], scale: Mapping[str, float] | None = None) -> "Scene":
        """Grow links, and what they hold, against the world: by metres of padding, and by a factor."""
        grown = {}
        for what, values, neutral in (("padding", padding, 0.0), ("scale", scale or {}, 1.0)):
            for link, value in values.items():
                self.robot.require_link(link)
                if value != neutral:
                    require_length(value, f"the {what} of {link}")
                    if not value:
                        raise InputError(f"the scale of {link} must be above 0")
            grown[what] = {link: value for link, value in {**getattr(self, what), **values}.items() if value != neutral}
        return self.changed(**grown)

    def locate(self, frame: str, objects: Mapping[str, SceneObject] | None = None) -> tuple[str | None, Array]:
        """The link that carries a named frame and its pose there; or None and its pose in the planning frame.

        The empty name is the planning frame. `objects` stands in for the world's while a diff is being applied.
        """
        name, world = frame.removeprefix("/"), self.objects if objects is None else objects
        if name in ("", self.robot.planning_frame):
            return None, IDENTITY
        if name in self.robot.links:
            return name, IDENTITY
        owners = [(name, ""), *((name[:i], name[i + 1 :]) for i, letter in enumerate(name) if letter == "/")]
        for owner, subframe in owners:
            held = self.attached.get(owner)
            if (body := held.body if held else world.get(owner)) and (not subframe or subframe in body.subframes):
                return held.link if held else None, body.pose @ body.subframes.get(subframe, IDENTITY)
        if name in self.frames:
            return None, self.frames[name]
        if self.robot.virtual_joint and name == self.robot.virtual_joint.parent_frame:
            return None, IDENTITY
        known = [self.robot.planning_frame, *self.robot.links, *self.attached, *self.frames, *world]
        raise unknown("frame", frame, dict.fromkeys(known), ErrorCode.FRAME_TRANSFORM_FAILURE)

    def frame_pose(self, frame: str, objects: Mapping[str, SceneObject] | None = None) -> Array:
        """Where a link, object, `object/subframe` or fixed frame is now, in the planning frame."""
        link, offset = self.locate(frame, objects)
        if link is None:
            return offset
        chain = self.robot.chain
        if chain.links[link][0] == 0:
            return composed(self.base, composed(chain.links[link][1], offset))
        return self.base @ chain.link_pose(link, [self.positions[name] for name in chain.variables]) @ offset
