"""Moves one state until it meets constraints: inverse kinematics for goals, and projection for the sampler."""

import numpy as np

from ..arrays import Array
from .active_set import add_bound_rows, solve_rows
from .clock import out_of_time
from .compile import helper, kernel, linked
from .constraints import add_constraint_rows, slack_at
from .contacts import add_contact_rows
from .edges import SEARCH_EXTRA, copy_state, distance
from .exact import blocked_lanes
from .kinematics import load_states
from .memory import Pointer, Struct, data
from .random import between
from .scan import ANY_HIT
from .tables import MAX_JOINTS, Constraint, World, stack_doubles

UNMET, COLLIDING, FREE = range(3)
LONGEST_STEP = 0.5
GOAL_MARGIN = 0.004  # sought around a goal state, where the goal leaves a choice


class Goal(Struct):
    constraints: Pointer[Constraint]
    count: int
    lower: Pointer[float]
    upper: Pointer[float]
    share: float  # of each tolerance that is left unused


@helper
def _linearise(w: World, goal: Goal, q: Pointer[float]) -> float:
    """Returns how far the worst row is from half of what it wants."""
    w.row_count = 0
    add_constraint_rows(w, goal.constraints, goal.count, q, goal.share, 0.1)
    add_constraint_rows(w, w.constraints, w.constraint_count, q, 0.5, 0.05)
    worst = 0.0
    for r in range(w.row_count):
        worst = max(worst, 0.5 * w.rows[r].wanted - w.rows[r].slack)
    return worst


@helper
def _step(w: World, goal: Goal, q: Pointer[float], step: Pointer[float], softness: float) -> None:
    add_bound_rows(w, q, goal.lower, goal.upper, 0, LONGEST_STEP)
    for r in range(w.row_count):
        row = w.rows[r]
        row.first, row.weights[0], row.weights[1], row.weights[2] = 0, 1.0, 0.0, 0.0
    unit, longest = stack_doubles(1), LONGEST_STEP
    unit[0] = 1.0
    solve_rows(w, unit, 1, softness, 1e-10, step)
    for j in range(w.dof):
        longest = max(longest, abs(step[j]))
    for j in range(w.dof):
        q[j] = min(max(q[j] + step[j] * (LONGEST_STEP / longest), goal.lower[j]), goal.upper[j])


@linked
def project(w: World, goal: Goal, q: Pointer[float], iterations: int) -> bool:
    """Damped Newton steps onto the goal and the path constraints. Gives up when they stall."""
    step, best, stalled = stack_doubles(MAX_JOINTS), np.inf, 0
    for _ in range(iterations):
        error = _linearise(w, goal, q)
        best, stalled = (error, 0) if error < 0.95 * best else (best, stalled + 1)
        if error < 1e-9 or stalled > 5:
            break
        for j in range(w.dof):
            step[j] = 0.0
        _step(w, goal, q, step, 1e-9 + 0.03 * error * min(error, 1.0))
    return min(slack_at(w, goal.constraints, goal.count, q), slack_at(w, w.constraints, w.constraint_count, q)) >= 0.0


@helper
def _is_free(w: World, q: Pointer[float]) -> bool:
    return not blocked_lanes(w, load_states(w, q, 1), ANY_HIT, 3.0 * SEARCH_EXTRA)


@linked
def settle(w: World, goal: Goal, q: Pointer[float], home: Pointer[float], rounds: int) -> int:
    """From a seed to a goal state, then along the goal away from obstacles and towards `home`."""
    if not project(w, goal, q, 40):
        return UNMET
    outcome, pull = FREE if _is_free(w, q) else COLLIDING, 0.7
    trial, step = stack_doubles(MAX_JOINTS), stack_doubles(MAX_JOINTS)
    for _ in range(rounds):
        copy_state(q, w.dof, trial)
        _linearise(w, goal, trial)
        add_contact_rows(w, load_states(w, trial, 1), 1, 0.05, GOAL_MARGIN)
        away = distance(q, home, w.dof)
        for j in range(w.dof):
            step[j] = (home[j] - q[j]) * (pull * min(1.0, 1.0 / max(away, 1e-9)) if outcome == FREE else 0.0)
        _step(w, goal, trial, step, 1e-4)
        if not project(w, goal, trial, 8):
            pull *= 0.4
        elif _is_free(w, trial):
            copy_state(trial, w.dof, q)
            if outcome == FREE and distance(q, home, w.dof) > away - 1e-3:
                break
            outcome = FREE
        elif outcome == FREE:
            pull *= 0.4
        else:
            copy_state(trial, w.dof, q)
    return outcome


@kernel
def goal_states(w: World, goal: Goal, home: Array, count: int, rounds: int, near_home: bool) -> tuple[Array, Array]:
    """Settle random seeds, or home and then ever further ones. Returns the states and how each ended."""
    states, outcomes = np.empty((count, w.dof)), np.zeros(count, np.int64)
    for i in range(count):
        spread = 7.0 * min(1.0, 2.0 * i / count) ** 2 if near_home else np.inf
        for j in range(w.dof):
            states[i, j] = between(w.random, max(goal.lower[j], home[j] - spread), min(goal.upper[j], home[j] + spread))
        outcomes[i] = settle(w, goal, data(states) + i * w.dof, data(home), rounds)
        if out_of_time(w):
            break
    return states, outcomes


@kernel
def project_state(w: World, goal: Goal, q: Array) -> bool:
    """In place."""
    return project(w, goal, data(q), 40) != 0
