"""The contacts and path constraints of many states as linear inequalities, for a QP solver."""

import numpy as np

from ..arrays import Array
from .clock import out_of_time
from .compile import kernel
from .constraints import add_constraint_rows
from .contacts import add_contact_rows
from .kinematics import load_states
from .memory import data
from .tables import World
from .vectors import LANES


@kernel
def state_rows(w: World, states: Array, within: float, margin: float) -> tuple[Array, Array, Array, Array]:
    """For each row its state, and the terms of: slack + gradient . step >= wanted.

    Pairs closer than `within` give a row that wants `margin`. If `within` is zero, contacts are left out.
    """
    w.row_count = 0
    for i in range(len(states) if w.constraint_count else 0):
        begin = w.row_count
        add_constraint_rows(w, w.constraints, w.constraint_count, data(states) + i * w.dof, 0.3, 0.02)
        for r in range(begin, w.row_count):
            w.rows[r].first = i
    for first in range(0, len(states) if within > 0.0 else 0, LANES):
        begin = w.row_count
        add_contact_rows(w, load_states(w, data(states) + first * w.dof, len(states) - first), 1, within, margin)
        for r in range(begin, w.row_count):
            w.rows[r].first += first
        if out_of_time(w):
            break
    count = w.row_count
    owners, slack, wanted = np.empty(count, np.int64), np.empty(count), np.empty(count)
    gradients = np.empty((count, w.dof))
    for r in range(count):
        row = w.rows[r]
        owners[r], slack[r], wanted[r] = row.first, row.slack, row.wanted
        for j in range(w.dof):
            gradients[r, j] = row.gradient[j]
    return owners, slack, wanted, gradients
