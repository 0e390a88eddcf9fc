"""A straight move, for approach and retreat: each link that the goal names slides along a line and turns evenly.

The line joins the path constraints, so the certifier proves it between waypoints too.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array
from ..errors import ErrorCode, InputError, PlanningError
from ..geometry.poses import inverse, pose, quaternion, z_onto
from ..geometry.shapes import Cylinder, Mesh, Placed, Sphere
from ..kernels import ik
from ..problem.constraints import ConstraintSet
from ..problem.goals import contact_error
from ..problem.problem import Path, Problem
from ..problem.request import Constraint, OrientationConstraint, PositionConstraint
from ..problem.space import Space

RADIANS_PER_METRE = 10.0  # the line tolerance, as an angle
EXACT = 1e-6  # metres and radians, at each waypoint
STEP = 0.01  # metres, or thirds of a radian, between waypoints
JOINT_STEP = 0.04
LEAST_STEP = 1e-4  # if even this takes more than JOINT_STEP, the arm is at a singularity


class Line(NamedTuple):
    """For the point `offset` of a link, in the planning frame."""

    link: str
    offset: tuple[float, float, float]
    begin: Array  # a pose
    shift: Array
    turn: Array | None  # a rotation vector; None if the orientation is left free

    @property
    def length(self) -> float:
        return math.hypot(*self.shift)

    @property
    def angle(self) -> float:
        return 0.0 if self.turn is None else math.hypot(*self.turn)

    def at(self, share: float) -> Array:
        half = 0.5 * share * self.angle
        axis = self.turn * (math.sin(half) / self.angle) if self.turn is not None and half else (0, 0, 0)
        result = pose((0, 0, 0), (*axis, math.cos(half))) @ self.begin
        result[:3, 3] = self.begin[:3, 3] + share * self.shift
        return result

    def constraints(
        self, region: list[Placed], share: float, tolerances: tuple[float, float, float]
    ) -> list[Constraint]:
        position = PositionConstraint(self.link, region, "", self.offset)
        turned = OrientationConstraint(self.link, quaternion(self.at(share)), tolerances)
        return [position] if self.turn is None else [position, turned]


def _line(problem: Problem, link: str, constraints: list[PositionConstraint | OrientationConstraint], q: Array) -> Line:
    """What the start already meets, or the goal leaves out, stays. With no constraints, it ends as in state q."""
    space = problem.space
    offset = next((c.offset for c in constraints if isinstance(c, PositionConstraint)), (0.0, 0.0, 0.0))
    begin, reached = space.pose(link, np.array([problem.start, q])) @ pose(offset)
    end = begin.copy() if constraints else reached
    for constraint in constraints:
        if space.locate(constraint.frame)[0]:
            raise InputError(f"cartesian needs a goal in a frame that stands still, not in {constraint.frame!r}")
        frame = problem.scene.frame_pose(constraint.frame)
        if not ConstraintSet(space, [constraint]).fault(problem.start):
            continue
        if isinstance(constraint, OrientationConstraint):
            free_axis = max(constraint.tolerances) > 0.5 * math.pi
            end[:3, :3] = (reached if free_axis else frame @ pose((0, 0, 0), constraint.orientation))[:3, :3]
        else:
            middles = [
                (frame @ at @ [*(shape.vertices.mean(axis=0) if isinstance(shape, Mesh) else (0, 0, 0)), 1])[:3]
                for shape, at in constraint.region
            ]
            end[:3, 3] = min(middles, key=lambda middle: math.dist(middle, begin[:3, 3]))
    turn = Rotation.from_quat(quaternion(end @ inverse(begin))).as_rotvec()
    return Line(link, offset, begin, end[:3, 3] - begin[:3, 3], turn)


def _corridor(problem: Problem, lines: list[Line]) -> ConstraintSet:
    """The request's path constraints, a tube around each line, and a bound on turning about any other axis."""
    width = problem.settings.line_tolerance
    constraints, axes = list(problem.request.path_constraints), {}
    for line in lines:
        along = (line.shift / line.length).tolist() if line.length else (0, 0, 1)
        tube = Placed(Cylinder(line.length + 2 * width, width), z_onto(along, line.at(0.5)[:3, 3].tolist()))
        aside = RADIANS_PER_METRE * width
        constraints += line.constraints([tube], 0.5, (aside, aside, aside + line.angle / 2))
        if line.turn is not None and line.angle:
            axes[constraints[-1]] = z_onto((line.turn / line.angle).tolist())
    return ConstraintSet(problem.space, constraints, axes)


def _why_stuck(space: Space, q: Array, path: ConstraintSet, where: str) -> PlanningError:
    if len(path.table) and path.slack(q) < 0.05:
        return PlanningError(f"the straight move runs into a path constraint {where}")
    room = np.minimum(q - space.lower, space.upper - q)
    if room[j := room.argmin()] < 1e-3:
        bound = "limit" if min(q[j] - space.arm.lower[j], space.arm.upper[j] - q[j]) < 1e-3 else "path constraint"
        return PlanningError(
            f"the straight move takes {space.joints[j]} to its {bound} {where}", ErrorCode.NO_IK_SOLUTION
        )
    message = f"the straight move meets a singularity, or the edge of the workspace, {where}"
    return PlanningError(message, ErrorCode.NO_IK_SOLUTION)


def _follow(problem: Problem, lines: list[Line], aim: Array) -> Array:
    """Waypoints along the lines. Joints with an `aim` are steered to it, and the others move as little as they can."""
    space, to_root = problem.space, inverse(problem.scene.base)
    ball = [Placed(Sphere(EXACT))]
    targets = ConstraintSet(space, [c for line in lines for c in line.constraints(ball, 0.0, (EXACT,) * 3)])
    owners = [line for line in lines for _ in range(1 if line.turn is None else 2)]
    targets.table.rows["target"] = np.eye(4)
    goal = ik.Goal.one(constraints=targets.table, count=len(owners), lower=space.lower, upper=space.upper, share=0.5)
    longest = max(lines, key=lambda line: line.length)
    size = max(longest.length, *(line.angle / 3 for line in lines), STEP)
    waypoints, shares, step = [problem.start], [0.0], STEP / size

    def where(share: float) -> str:
        return f"after {1000 * share * longest.length:.0f} of {1000 * longest.length:.0f} mm ({share:.0%})"

    while (share := shares[-1]) < 1.0:
        problem.budget.check("following a straight line")
        ahead, last = 1.0 if share + 1.5 * step > 1.0 else share + step, waypoints[-1]
        targets.table.rows["reference"] = [(to_root @ line.at(ahead)).T for line in owners]
        q = np.where(np.isnan(aim), last, last + (aim - last) * (ahead - share) / (1.0 - share))
        if ik.project_state(space.world, goal, q) and np.abs(q - last).max() <= JOINT_STEP:
            waypoints.append(q)
            shares.append(ahead)
            step = min(1.5 * step, STEP / size)
            if not space.free(q):
                break
        elif (step := step / 2) * size < LEAST_STEP:
            raise _why_stuck(space, last, problem.path_constraints, where(share))
    route = np.array(waypoints)
    if (place := problem.blocked_at(route)) is not None:
        share, *values = (np.interp(place, np.arange(len(route)), column) for column in (shares, *route.T))
        what = f"the straight move is blocked {where(share)}"
        blocked = contact_error(space, np.array(values), what, ErrorCode.PLANNING_FAILED)
        raise blocked or PlanningError(f"the straight move runs into a path constraint {where(share)}")
    return route


def _straight_to(problem: Problem, goal: ConstraintSet) -> tuple[list[Line], Array]:
    space = problem.space
    states = [q for q in problem.goals if not goal.fault(q)]
    named = list(dict.fromkeys(constraint.link for constraint in goal.spatial))
    if not (links := named or space.arm.group.tips):
        raise InputError(f"group {problem.request.group!r} has no tip, so cartesian needs a goal that names a link")
    if not named and not states:
        raise PlanningError("the goal has no valid state", ErrorCode.GOAL_STATE_INVALID)
    q = (states or problem.goals)[0]
    lines = [_line(problem, link, [c for c in goal.spatial if c.link == link], q) for link in links]
    aim = goal.aim.clip(space.lower, space.upper) if named else q
    try:
        return lines, _follow(problem, lines, aim)
    except PlanningError as error:
        turns_asked = any(isinstance(constraint, OrientationConstraint) for constraint in goal.spatial)
        if error.code != ErrorCode.NO_IK_SOLUTION or turns_asked or space.dof >= 6 * len(lines):
            raise
    lines = [line._replace(turn=None) for line in lines]  # too few joints to govern the orientation as well
    return lines, _follow(problem, lines, aim)


def plan(problem: Problem) -> Iterator[Path]:
    if problem.costs:
        raise InputError("cartesian follows a fixed line, so it takes no costs")
    asked, errors = problem.path_constraints, []
    for goal in problem.goal_constraints:
        try:
            lines, waypoints = _straight_to(problem, goal)
        except PlanningError as error:
            problem.budget.check("following a straight line")
            errors.append(error)
            continue
        problem.hold_to(_corridor(problem, lines))
        yield Path(waypoints)
        problem.hold_to(asked)
    if len(errors) == len(problem.goal_constraints):
        raise errors[0].reworded("; ".join(dict.fromkeys(map(str, errors))))
