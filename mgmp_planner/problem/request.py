"""What is asked for: goals, constraints, and how to plan. The meanings are MoveIt's."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ..arrays import Array
from ..bounds import MAX_CONSTRAINTS, MAX_SEED_POINTS, require_at_most, require_coordinate, require_length
from ..errors import InputError
from ..geometry.poses import checked, quaternion
from ..geometry.shapes import Cells, Placed, Plane, Sphere, placed

if TYPE_CHECKING:
    from .space import Space

# Takes states shaped (state, joint). Gives a number for each, or those and their gradients shaped like the states.
StateFunction: TypeAlias = Callable[["Space", Array], Array | tuple[Array, Array]]


@dataclass(frozen=True)
class JointConstraint:
    joint: str
    position: float
    below: float = 1e-4
    above: float = 1e-4

    def __post_init__(self) -> None:
        require_coordinate(self.position, f"the position asked of {self.joint}")
        if not (self.below >= 0 and self.above >= 0):
            raise InputError(f"the tolerances of {self.joint} must not be negative")


@dataclass(frozen=True, eq=False)
class PositionConstraint:
    """The point `offset` of `link` lies in one of the `region`'s shapes, which are posed in `frame`.

    `link` may also be a held object or `object/subframe`. The empty frame is the planning frame.
    """

    link: str
    region: Sequence[Placed]
    frame: str = ""
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        object.__setattr__(self, "region", placed(self.region))
        if not self.region or any(isinstance(shape, Plane | Cells) for shape, _ in self.region):
            raise InputError(f"the position constraint on {self.link!r} needs a region of primitives or meshes")


@dataclass(frozen=True)
class OrientationConstraint:
    """`link` is turned as the (x, y, z, w) quaternion says, to within three tolerances in radians.

    They bound the error's intrinsic XYZ Euler angles, or its rotation vector along the axes of `frame`.
    """

    link: str
    orientation: tuple[float, float, float, float]
    tolerances: tuple[float, float, float] = (1e-3, 1e-3, 1e-3)
    frame: str = ""
    rotation_vector: bool = True

    def __post_init__(self) -> None:
        if len(self.tolerances) != 3 or not all(tolerance >= 0 for tolerance in self.tolerances):
            raise InputError(f"the orientation constraint on {self.link!r} needs three tolerances, none negative")
        if len(self.orientation) != 4 or not 1e-6 < math.hypot(*self.orientation) < math.inf:
            raise InputError(f"the orientation asked of {self.link!r} must be a quaternion (x, y, z, w), not zero")
        object.__setattr__(self, "orientation", tuple(self.orientation))
        object.__setattr__(self, "tolerances", tuple(self.tolerances))


def _name_function(owner: "Cost | CustomConstraint") -> None:
    if not callable(owner.function):
        raise InputError(f"a {type(owner).__name__} takes a function of (space, states), not {owner.function!r}")
    object.__setattr__(owner, "name", owner.name or getattr(owner.function, "__name__", type(owner.function).__name__))


@dataclass(frozen=True, eq=False)
class CustomConstraint:
    """Holds where `function` is zero or more.

    `slope` is the most that the value can change for each radian that one joint moves. Given that, the certifier proves
    the constraint at every instant; without it, it checks states at most 0.002 rad apart.
    """

    function: StateFunction
    slope: float | None = None
    name: str = ""  # for messages; by default the function's

    def __post_init__(self) -> None:
        _name_function(self)
        if self.slope is not None:
            require_length(self.slope, f"the slope of {self.name}")


@dataclass(frozen=True, eq=False)
class Cost:
    """A wish. Each radian of a path counts for 1 + `weight` × `function`, which must not be negative."""

    function: StateFunction
    weight: float = 1.0
    name: str = ""

    def __post_init__(self) -> None:
        _name_function(self)
        require_length(self.weight, f"the weight of {self.name}")


Constraint: TypeAlias = JointConstraint | PositionConstraint | OrientationConstraint | CustomConstraint
Goal: TypeAlias = tuple[Constraint, ...]  # all must hold; `+` joins two goals, such as one for each hand


def joint_goal(positions: Mapping[str, float], tolerance: float = 1e-4) -> Goal:
    """Joints that are left out may end anywhere."""
    return tuple(JointConstraint(name, position, tolerance, tolerance) for name, position in positions.items())


def position_goal(link: str, position: Any, frame: str = "", tolerance: float = 1e-4) -> Goal:
    return (PositionConstraint(link, [Placed(Sphere(tolerance), checked(position, "the goal position"))], frame),)


def pose_goal(link: str, pose: Array, frame: str = "", tolerance: float = 1e-4, angle_tolerance: float = 1e-3) -> Goal:
    matrix = checked(pose, "the goal pose")
    turned = OrientationConstraint(link, quaternion(matrix), (angle_tolerance,) * 3, frame)
    return (*position_goal(link, matrix, frame, tolerance), turned)


@dataclass(frozen=True, eq=False)
class Seed:
    """A route to start from, shaped (waypoint, joint). It never overrides the start or the goal."""

    joints: Sequence[str]
    waypoints: Array

    def __post_init__(self) -> None:
        try:
            waypoints = np.array(self.waypoints, float, ndmin=1)
        except (TypeError, ValueError):
            waypoints = np.empty(0)
        require_at_most(len(waypoints), MAX_SEED_POINTS, "waypoints in a seed")
        if waypoints.shape[1:] != (len(self.joints),) or not len(waypoints) or not np.isfinite(waypoints).all():
            raise InputError(f"a seed needs one or more waypoints of {len(self.joints)} finite values")
        object.__setattr__(self, "waypoints", waypoints)

    def in_order(self, joints: Sequence[str], what: str) -> Array:
        """A copy of the waypoints with these joints as its columns. `what` names the route if it lacks any."""
        if missing := [name for name in joints if name not in self.joints]:
            raise InputError(f"{what} lacks the joints {', '.join(missing)}")
        return self.waypoints.take([list(self.joints).index(name) for name in joints], axis=1)  # C order


def _require_list(entries: Any, kind: Any, message: str) -> None:
    if not isinstance(entries, tuple | list) or not all(isinstance(entry, kind) for entry in entries):
        raise InputError(message)


@dataclass(frozen=True, eq=False)
class Request:
    group: str
    goal: Goal
    alternatives: Sequence[Goal] = ()  # meeting any one of these does as well
    start: Mapping[str, float] = field(default_factory=dict)  # laid over the scene's positions
    path_constraints: Sequence[Constraint] = ()
    planner: str = "auto"
    time: float = 5.0  # seconds
    attempts: int = 1  # more ask for more effort towards a short motion
    velocity_scaling: float = 1.0
    acceleration_scaling: float = 1.0
    seeds: Sequence[Seed] = ()
    max_link_speed: float = 0.0  # metres a second; 0 for no limit
    speed_limited_link: str = ""  # by default, the group's tips
    costs: Sequence[Cost] = ()

    def __post_init__(self) -> None:
        _require_list(self.costs, Cost, "costs must be a list of Cost")
        _require_list(self.seeds, Seed, "seeds must be a list of Seed")
        _require_list(self.path_constraints, Constraint, "path_constraints must be a list of constraints")
        _require_list(self.alternatives, tuple | list, "alternatives must be a list of goals")
        for goal in (self.goal, *self.alternatives):
            _require_list(goal, Constraint, "a goal must be a list of constraints, as joint_goal or pose_goal gives")
            require_at_most(len(goal), MAX_CONSTRAINTS, "constraints in a goal")
        require_at_most(len(self.path_constraints), MAX_CONSTRAINTS, "path constraints")
        if not 0 < self.time <= math.inf:
            raise InputError(f"the planning time must be positive, not {self.time}")
        if self.attempts < 1:
            raise InputError(f"attempts must be at least 1, not {self.attempts}")
        for what, factor in (("velocity", self.velocity_scaling), ("acceleration", self.acceleration_scaling)):
            if not 0 < factor <= 1:
                raise InputError(f"the {what} scaling must be above 0 and at most 1, not {factor}")
        require_length(self.max_link_speed, "the link speed limit")
