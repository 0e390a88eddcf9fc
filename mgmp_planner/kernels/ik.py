"""Moves one state until it meets constraints: inverse kinematics for goals, and projection for the sampler."""

import math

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
from .rough_ik import approach_goal
from .scan import ANY_HIT, EACH_LANE, scan
from .tables import MAX_JOINTS, Constraint, World, as_singles, stack_doubles, stack_lanes
from .vectors import LANES, item

UNMET, COLLIDING, FREE = range(3)
LONGEST_STEP = 0.5
GOAL_MARGIN = 0.004  # sought around a goal state, where the goal leaves a choice
BLOCKS, PULLED_BLOCKS = 4, 3  # of LANES seeds in a draw; and of those, the ones drawn towards home on the way
MOST_SETTLED, ENOUGH, ROUNDS = 12, 5, 10  # seeds settled in a draw, free states that end it, and steps along the goal
COLLISION_RANK, FAR_BEHIND, ALIKE = 0.5, 4.0, 0.3  # radians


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


@helper
def _unwind(w: World, goal: Goal, q: Pointer[float], home: Pointer[float]) -> None:
    """Take whole turns off each joint that they bring nearer to home."""
    turns = stack_doubles(MAX_JOINTS)
    for j in range(w.dof):
        turns[j] = math.tau * round((q[j] - home[j]) / math.tau)
    for index in range(1, w.frame_count):
        if w.frames[index].sliding or w.frames[index].multiplier % 1.0:
            turns[w.frames[index].variable] = 0.0
    for j in range(w.dof):
        if goal.lower[j] <= q[j] - turns[j] <= goal.upper[j]:
            q[j] -= turns[j]


@helper
def _seed_block(
    w: World, goal: Goal, home: Pointer[float], block: int, near_home: bool, states: Array, ranks: Array
) -> None:
    """Draw LANES seeds and bring them near the goal. A seed's rank is its distance from home, plus its faults."""
    misses, first = stack_lanes(1), block * LANES
    for lane in range(LANES):
        spread = 2.5 * lane / LANES if near_home and block == 0 else np.inf
        for j in range(w.dof):
            low, high = max(goal.lower[j], home[j] - spread), min(goal.upper[j], home[j] + spread)
            as_singles(w.q)[j * LANES + lane] = between(w.random, low, high)
    pull = 1.0 if near_home and block < PULLED_BLOCKS else 0.0
    approach_goal(w, goal.constraints, goal.count, goal.lower, goal.upper, home, pull, block, misses)
    hits = scan(w, EACH_LANE, 0.0)
    for lane in range(LANES):
        q, miss = data(states) + (first + lane) * w.dof, item(misses[0], lane)
        for j in range(w.dof):
            q[j] = min(max(item(w.q[j], lane), goal.lower[j]), goal.upper[j])
        if near_home:
            _unwind(w, goal, q, home)
        faults = COLLISION_RANK * (hits >> lane & 1) + min(100.0 * miss, 2.0) + 30.0 * miss
        ranks[first + lane] = distance(q, home, w.dof) + faults


@helper
def _repeats(states: Array, order: Array, count: int, q: Pointer[float]) -> bool:
    """True if q is near one of the first `count` states in this order."""
    nearest, dof = np.inf, states.shape[1]
    for i in range(count):
        nearest = min(nearest, distance(data(states) + order[i] * dof, q, dof))
    return nearest < ALIKE


@kernel
def goal_states(w: World, goal: Goal, home: Array, near_home: bool) -> tuple[Array, Array]:
    """Settle the most promising of many random seeds. Returns those states and how each ended."""
    count, dof = BLOCKS * LANES, w.dof
    seeds, ranks, taken = np.empty((count, dof)), np.empty(count), np.empty(count, np.int64)
    for block in range(BLOCKS):
        _seed_block(w, goal, data(home), block, near_home, seeds, ranks)
    states, outcomes = np.empty((MOST_SETTLED, dof)), np.empty(MOST_SETTLED, np.int64)
    settled, free, nearest = 0, 0, np.inf
    while settled < MOST_SETTLED and free < ENOUGH and ranks.min() < np.inf and not (settled and out_of_time(w)):
        taken[settled] = best = ranks.argmin()
        rank, ranks[best], q = ranks[best], np.inf, data(states) + settled * dof
        if free and rank > nearest + FAR_BEHIND:
            break
        if _repeats(seeds, taken, settled, data(seeds) + best * dof):
            continue
        copy_state(data(seeds) + best * dof, dof, q)
        outcomes[settled] = settle(w, goal, q, data(home), ROUNDS if rank < nearest + COLLISION_RANK else 0)
        if outcomes[settled] == FREE:
            free, nearest = free + 1, min(nearest, distance(q, data(home), dof))
        settled += 1
    return states[:settled], outcomes[:settled]


@kernel
def project_state(w: World, goal: Goal, q: Array) -> bool:
    """In place."""
    return project(w, goal, data(q), 40) != 0
