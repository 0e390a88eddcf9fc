"""TrajOpt (Schulman et al., 2014): sequential convex steps within a trust region.

Clearance, joint limits and path constraints are constraints of each step's QP. The penalty on missing one rises from
round to round, and wherever the swept motion comes too close between samples, the next round samples it too.
"""

from collections.abc import Iterator

from ..arrays import Array
from ..problem.problem import Path, Problem
from .convex import capped, held, least_move, longest, rows_at
from .descent import Method, settled
from .objective import Objective
from .starts import optimise, prepare

__all__ = ["METHOD", "plan", "prepare"]

ITERATIONS = 30
PENALTY, STRICTER = 300.0, 5.0
TRUST, LEAST_TRUST = 0.3, 0.004  # radians that a control point may move in one step


def iterate(objective: Objective, controls: Array, round_: int) -> Iterator[tuple[Array, float]]:
    margin, penalty = objective.problem.settings.margin, objective.scale * PENALTY * STRICTER**round_
    controls, trust = held(objective, controls), TRUST if round_ == 0 else 0.3 * TRUST
    (cost, gradient), rows = objective.linearised(controls), rows_at(objective, controls, margin)
    merits = [cost + 0.5 * penalty * rows.violation]
    while len(merits) <= ITERATIONS and trust > LEAST_TRUST and not settled(merits, 3, 0.005):
        # The model's curvature is the smoothness cost's, raised until its own minimum lies in the trust region.
        descent = -objective.spline.compliance @ gradient
        rate = min(objective.length / objective.scale, trust / max(longest(descent), 1e-12))
        move = capped(least_move(objective, controls, rows, rate * descent, rate * penalty), trust)
        trial = held(objective, controls + move)
        (cost, trial_gradient), trial_rows = objective.linearised(trial), rows_at(objective, trial, margin)
        merit = cost + 0.5 * penalty * trial_rows.violation
        if merit < merits[-1]:
            controls, gradient, rows, trust = trial, trial_gradient, trial_rows, min(1.3 * trust, TRUST)
        else:
            trust = 0.4 * longest(move)
        merits.append(min(merit, merits[-1]))
        yield controls, merits[-1]


METHOD = Method("trajopt", iterate)


def plan(problem: Problem) -> Iterator[Path]:
    return optimise(problem, METHOD)
