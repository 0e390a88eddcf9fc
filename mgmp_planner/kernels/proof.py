"""Proves that a chain of Bézier curves keeps clear and keeps the path constraints at every instant.

An interval of the curve lies in a box of joint values around its midpoint. If nothing can come into contact anywhere
in that box, the interval is proved; if not, it is split.
"""

import math

from ..arrays import Array
from .clock import out_of_time
from .compile import helper, kernel, linked
from .constraints import least_slack, slack_at
from .exact import blocked_lanes
from .memory import Pointer, data
from .scan import SWEPT
from .tables import MAX_JOINTS, World, as_singles, stack_doubles
from .vectors import LANES

PROVED, INTERRUPTED = -1.0, -2.0
FIRST_TRAVEL = 0.12  # summed over joints, in an interval that has not been split
LEAST_TRAVEL = 1e-8
_SPLIT = 4


@helper
def bezier_point(controls: Pointer[float], degree: int, dof: int, u: float, out: Pointer[float]) -> None:
    weights = stack_doubles(8)
    weights[0] = 1.0
    for order in range(1, degree + 1):
        weights[order] = 0.0
        for k in range(order, 0, -1):
            weights[k] = weights[k] * (1.0 - u) + weights[k - 1] * u
        weights[0] *= 1.0 - u
    for j in range(dof):
        total = 0.0
        for k in range(degree + 1):
            total += weights[k] * controls[k * dof + j]
        out[j] = total


@helper
def _spread(controls: Pointer[float], degree: int, dof: int, half_width: float, out: Pointer[float]) -> float:
    """How far each variable moves within `half_width` of any parameter, and their sum."""
    total = 0.0
    for j in range(dof):
        speed = 0.0
        for k in range(degree):
            speed = max(speed, abs(controls[(k + 1) * dof + j] - controls[k * dof + j]))
        out[j] = speed * degree * half_width
        total += out[j]
    return total


@linked
def prove(w: World, controls: Pointer[float], segments: int, degree: int, extra: float) -> float:
    """PROVED, INTERRUPTED, or the segment plus parameter of a point that is within `extra` of a gap.

    Consecutive segments share a control point.
    """
    middles, widths = stack_doubles(2048), stack_doubles(2048)  # a stack; splitting ends before 20 levels of 48
    batch, batch_widths = stack_doubles(LANES), stack_doubles(LANES)
    q, spread, dof = stack_doubles(MAX_JOINTS), stack_doubles(MAX_JOINTS), w.dof
    top, segment, done, parts = 0, -1, 0, 0
    while True:
        while top < LANES and (done < parts or segment + 1 < segments):
            if done == parts:
                segment, done = segment + 1, 0
                parts = 1 + int(_spread(controls + segment * degree * dof, degree, dof, 0.5, spread) / FIRST_TRAVEL)
            middles[top], widths[top] = segment + (done + 0.5) / parts, 0.5 / parts
            top, done = top + 1, done + 1
        if top == 0:
            return PROVED
        count, doubts, tiny = min(top, LANES), 0, 0
        for lane in range(LANES):
            if lane < count:
                top -= 1
                batch[lane], batch_widths[lane] = middles[top], widths[top]
                piece = controls + int(batch[lane]) * degree * dof
                bezier_point(piece, degree, dof, batch[lane] - math.floor(batch[lane]), q)
                if not _spread(piece, degree, dof, batch_widths[lane], spread) > LEAST_TRAVEL:
                    tiny |= 1 << lane
                if w.constraint_count and not least_slack(w, w.constraints, w.constraint_count, q, spread) >= 0.0:
                    doubts |= 1 << lane
                    if not slack_at(w, w.constraints, w.constraint_count, q) >= 0.0:
                        return batch[lane]
            for j in range(dof):
                as_singles(w.q)[j * LANES + lane], as_singles(w.spread)[j * LANES + lane] = q[j], spread[j]
        verdict = blocked_lanes(w, (1 << count) - 1, SWEPT, extra)
        doubts |= verdict >> LANES
        for lane in range(count):
            if (verdict | doubts & tiny) >> lane & 1:
                return batch[lane]
            for part in range(_SPLIT if doubts >> lane & 1 else 0):
                widths[top] = batch_widths[lane] / _SPLIT
                middles[top] = batch[lane] + (2 * part + 1 - _SPLIT) * widths[top]
                top += 1
        if out_of_time(w):
            return INTERRUPTED


@kernel
def prove_chain(w: World, controls: Array, degree: int, extra: float) -> float:
    return prove(w, data(controls), (len(controls) - 1) // degree, degree, extra)
