"""Finds joint states that meet a goal: the very state if it names every joint, otherwise by inverse kinematics."""

import math

import numpy as np

from ..arrays import Array
from ..errors import ErrorCode, PlanningError
from ..kernels import ik
from .constraints import ConstraintSet
from .request import PositionConstraint
from .space import Space

LIMIT_ROUNDING = 1e-4  # a goal this far past a limit means the limit, such as 3.1416 for pi


def contact_error(space: Space, q: Array, what: str, code: ErrorCode) -> PlanningError | None:
    if not (contacts := space.contacts(q)):
        return None
    first, second, distance = contacts[0]
    how = f"is {1000 * distance:.2f} mm from" if distance > 0 else "touches"
    return PlanningError(f"{what}: {first} {how} {second}", code, (first, second), tuple(q.tolist()))


class GoalSampler:
    """`failure` says why the last draw gave nothing; `exhausted`, that more draws cannot help."""

    def __init__(self, goal: ConstraintSet, path: ConstraintSet) -> None:
        self.space, self.goal, self.path = goal.space, goal, path
        self.draws = 0
        self.failure = self._narrow_windows() or self._out_of_reach()
        self.exhausted = self.failure is not None

    def _narrow_windows(self) -> PlanningError | None:
        space, goal = self.space, self.goal
        if goal.unmet:
            return PlanningError(f"the goal cannot be met: {goal.unmet}", ErrorCode.INVALID_GOAL_CONSTRAINTS)
        staying = []  # joints that start a hair past a limit and are asked to stay there
        for j in np.flatnonzero((goal.lower > space.upper) | (goal.upper < space.lower) | (goal.lower > goal.upper)):
            low, high, name = space.arm.lower[j], space.arm.upper[j], space.joints[j]
            turn = math.copysign(math.tau, space.current[j] - goal.aim[j])
            if goal.lower[j] > goal.upper[j]:
                return PlanningError(
                    f"the goal's constraints on {name} contradict each other", ErrorCode.INVALID_GOAL_CONSTRAINTS
                )
            if goal.lower[j] <= space.current[j] <= goal.upper[j]:
                staying.append(j)
                continue
            if space.arm.wraps[j] and goal.lower[j] + turn <= space.upper[j] and goal.upper[j] + turn >= space.lower[j]:
                goal.lower[j], goal.upper[j], goal.aim[j] = (
                    goal.lower[j] + turn,
                    goal.upper[j] + turn,
                    goal.aim[j] + turn,
                )
                continue
            if goal.lower[j] > high + LIMIT_ROUNDING or goal.upper[j] < low - LIMIT_ROUNDING:
                message = f"the goal puts {name} at {goal.aim[j]:.4f}, outside its limits {low:.4f} to {high:.4f}"
                return PlanningError(message, ErrorCode.GOAL_STATE_INVALID)
            if goal.lower[j] > self.path.upper[j] or goal.upper[j] < self.path.lower[j]:
                message = f"the goal puts {name} at {goal.aim[j]:.4f}, outside its path constraint"
                return PlanningError(message, ErrorCode.GOAL_VIOLATES_PATH_CONSTRAINTS)
            goal.lower[j] = goal.upper[j] = min(max(goal.aim[j], low), high)
        self.lower, self.upper = np.maximum(goal.lower, space.lower), np.minimum(goal.upper, space.upper)
        for j in staying:
            self.lower[j] = self.upper[j] = space.current[j]
        self.first = np.minimum(
            np.maximum(np.where(np.isnan(goal.aim), space.current, goal.aim), self.lower), self.upper
        )
        return None

    def _out_of_reach(self) -> PlanningError | None:
        arm, frames = self.space.arm, self.space.arm.chain.frames.rows
        for constraint, row in zip(self.goal.spatial, self.goal.table.rows, strict=False):
            if (
                not isinstance(constraint, PositionConstraint)
                or row["reference_frame"]
                or not (shoulder := row["frame"])
            ):
                continue
            while frames["parent"][shoulder]:
                shoulder = frames["parent"][shoulder]
            centre = frames["pose"][shoulder, 3, :3]
            reach = arm.frame_reach[row["frame"]] - math.hypot(*centre) + math.hypot(*row["local"][3, :3])
            if (beyond := self.goal.distance_to_region(constraint, centre) - reach) > 0:
                message = f"the goal for {constraint.link} is at least {beyond:.2f} m out of reach"
                return PlanningError(message, ErrorCode.NO_IK_SOLUTION)
        return None

    def _error_at(self, q: Array) -> PlanningError | None:
        if len(self.path.table) and (fault := self.path.fault(q)):
            return PlanningError(
                f"the goal breaks a path constraint: {fault}", ErrorCode.GOAL_VIOLATES_PATH_CONSTRAINTS
            )
        return contact_error(self.space, q, "the goal is in collision", ErrorCode.GOAL_IN_COLLISION)

    def draw(self) -> list[Array]:
        """Some more states, free and within the path constraints; possibly none."""
        if self.exhausted:
            return []
        self.draws += 1
        if self.draws == 1 and not self.goal.fault(self.first):
            self.failure = self._error_at(self.first)
            self.exhausted = (self.upper - self.lower).max() < 2e-3
            if self.failure is None or self.exhausted:
                return [] if self.failure else [self.first]
        share = 0.5 if self.draws % 3 else 0.02  # a region may be reachable only at its edge
        table = ik.Goal.one(
            constraints=self.goal.table, count=len(self.goal.table), lower=self.lower, upper=self.upper, share=share
        )
        states, outcomes = ik.goal_states(self.space.world, table, self.first, self.draws == 1)
        turns = np.round((states - self.space.current) / math.tau) * math.tau
        unwound = self.space.arm.wraps & (states - turns >= self.lower) & (states - turns <= self.upper)
        states -= np.where(unwound, turns, 0.0)
        found = [q for q in states[outcomes == ik.FREE] if not self.space.contacts(q)]
        if not found and (outcomes != ik.UNMET).any():
            self.failure = self._error_at(states[outcomes.argmax()]) or self.failure
        if not found and self.failure is None:
            links = " and ".join(dict.fromkeys(constraint.link for constraint in self.goal.spatial))
            within = " and path constraints" if len(self.path.table) or np.isfinite(self.path.lower).any() else ""
            message = f"no posture within the joint limits{within} meets the goal for {links}"
            self.failure = PlanningError(message, ErrorCode.NO_IK_SOLUTION)
        return found
