"""A set of constraints, resolved against a space: joint windows and a table for the kernels."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import ErrorCode, InputError
from ..geometry.pieces import piece_table
from ..geometry.poses import IDENTITY, inverse, pose
from ..geometry.shapes import Mesh, Placed
from ..kernels import tables
from ..kernels.constraints import slacks
from ..kernels.memory import Table
from ..kernels.point_distance import field_at
from .custom import BoundConstraint
from .request import Constraint, CustomConstraint, JointConstraint, OrientationConstraint, PositionConstraint
from .space import Space

ROUNDING = 1e-9


def _convex(entry: Placed) -> Placed:
    """MoveIt takes a mesh region to mean its convex hull."""
    if not isinstance(entry.shape, Mesh):
        return entry
    from scipy.spatial import ConvexHull, QhullError

    try:
        return Placed(Mesh(entry.shape.vertices, ConvexHull(entry.shape.vertices).simplices), entry.pose)
    except QhullError:
        raise InputError("a mesh in a constraint region is flat", ErrorCode.INVALID_GOAL_CONSTRAINTS) from None


class ConstraintSet:
    """`lower` and `upper` are each joint's window, and `aim` the value asked of it or NaN.

    `axes` gives an orientation constraint other axes for its tolerances, as a rotation within its frame.
    """

    def __init__(
        self, space: Space, constraints: Sequence[Constraint], axes: Mapping[Constraint, Array] | None = None
    ) -> None:
        self.space, self._axes = space, axes or {}
        lower, upper, aim = [-math.inf] * space.dof, [math.inf] * space.dof, [math.nan] * space.dof
        self.unmet = ""  # a constraint that is broken on a joint outside the group
        self.spatial: list[PositionConstraint | OrientationConstraint] = []
        self.custom: list[BoundConstraint] = []
        for constraint in constraints:
            if isinstance(constraint, PositionConstraint | OrientationConstraint):
                self.spatial.append(constraint)
            elif isinstance(constraint, CustomConstraint):
                self.custom.append(BoundConstraint(space, constraint))
            elif window := self._window(constraint):
                j, low, middle, high = window
                lower[j], upper[j] = max(lower[j], low), min(upper[j], high)
                aim[j] = (
                    middle if math.isnan(aim[j]) or not space.scene.robot.joints[constraint.joint].mimic else aim[j]
                )
        self.lower, self.upper, self.aim = np.array([lower, upper, aim])
        self._regions: dict[PositionConstraint, Table[tables.Piece]] = {}
        rows = [*map(self._row, self.spatial), *(constraint.row for constraint in self.custom)]
        self.table = tables.Constraint.table(rows, self._regions, self.custom)

    def _window(self, constraint: JointConstraint) -> tuple[int, float, float, float] | None:
        scene = self.space.scene
        joint = scene.robot.joint(constraint.joint, ErrorCode.INVALID_GOAL_CONSTRAINTS)
        if not joint.moves:
            raise InputError(
                f"{joint.name} is a {joint.kind} joint and cannot be constrained", ErrorCode.INVALID_GOAL_CONSTRAINTS
            )
        source, multiplier, offset = joint.mimic or (joint.name, 1.0, 0.0)
        now, wanted = multiplier * scene.positions.get(source, 0.0) + offset, constraint.position
        below, above = constraint.below, constraint.above
        if joint.wraps:  # the turn of the window that is nearest to where the joint is
            if below + above >= math.tau:
                below = above = math.inf
            else:
                wanted += math.tau * round((now - wanted - (above - below) / 2) / math.tau)
            wanted += math.tau * round((now - wanted) / math.tau) if below == math.inf else 0.0
        if source not in self.space.joints or multiplier == 0:
            if not -below - ROUNDING <= now - wanted <= above + ROUNDING:
                group = self.space.arm.group.name
                self.unmet = f"{joint.name} is at {now:.4f}, not {wanted:.4f}, and group {group!r} does not move it"
            return None
        low, middle, high = sorted((value - offset) / multiplier for value in (wanted - below, wanted, wanted + above))
        return self.space.joints.index(source), low, middle, high

    def _row(self, constraint: PositionConstraint | OrientationConstraint) -> tuple[Any, ...]:
        scene, link = self.space.scene, constraint.link.removeprefix("/")
        if link not in scene.robot.links and not any(
            link == name or link.startswith(f"{name}/") for name in scene.attached
        ):
            scene.robot.require_link(link)
        (frame, local), (reference_frame, reference) = self.space.locate(link), self.space.locate(constraint.frame)
        if isinstance(constraint, PositionConstraint):
            region = self._regions.setdefault(constraint, piece_table(map(_convex, constraint.region)))
            local, rest = local @ pose(constraint.offset), (IDENTITY, 0, region.address, len(region))
            return tables.POSITION, frame, local.T, reference_frame, reference.T, *rest
        kind = tables.ROTATION_VECTOR if constraint.rotation_vector else tables.EULER_ANGLES
        target = pose((0, 0, 0), constraint.orientation)
        if self._axes and constraint in self._axes:
            reference, target = reference @ self._axes[constraint], self._axes[constraint].T @ target
        return kind, frame, local.T, reference_frame, reference.T, target.T, (*constraint.tolerances, 0), 0, 0

    def distance_to_region(self, constraint: PositionConstraint, point: Array) -> float:
        """From a point in the root's frame, for a constraint whose own frame stands still."""
        local = inverse(self.space.locate(constraint.frame)[1]) @ [*point, 1.0]
        region = self._regions[constraint]
        return float(field_at(region, len(region), local[None, :3].copy())[0][0])

    def slack(self, states: Any) -> Array:
        """For each state, the least room that any but the joint constraints leave; negative if broken."""
        rows = self.space.arm.chain.states(states)
        return slacks(self.space.world, self.table, len(self.table), rows).reshape(np.shape(states)[:-1])

    def fault(self, q: Array) -> str:
        """What a state breaks, or nothing."""
        nearest = np.minimum(np.maximum(q, self.lower), self.upper)
        miss = q - nearest
        if self.space.arm.wraps.any():
            with np.errstate(invalid="ignore"):
                inside = (q - self.lower + ROUNDING) % math.tau <= self.upper - self.lower + 2 * ROUNDING
            miss[self.space.arm.wraps & inside] = 0.0
        if abs(miss[j := np.abs(miss).argmax()]) > ROUNDING:
            return f"{self.space.joints[j]} is at {q[j]:.4f}, outside {self.lower[j]:.4f} to {self.upper[j]:.4f}"
        for index, constraint in enumerate(self.spatial):
            one = tables.Constraint.table(self.table.rows[index : index + 1])
            if not (slack := slacks(self.space.world, one, 1, self.space.arm.chain.states(q))[0]) >= 0:
                what, unit = ("position", "m") if isinstance(constraint, PositionConstraint) else ("orientation", "rad")
                return f"the {what} of {constraint.link} is {-slack:.3g} {unit} outside its tolerance"
        for custom in self.custom:
            if (slack := custom.values(self.space.arm.chain.states(q))[0]) < 0:
                return f"{custom.title} is {slack:.3g}, below zero"
        return self.unmet
