"""Lets a kernel evaluate a constraint that is written in Python. A call takes the GIL and tens of microseconds."""

import math
from typing import Annotated, Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from .compile import helper
from .memory import Pointer, Struct, reinterpret
from .tables import MAX_JOINTS, ROTATION_VECTOR, Constraint

CUSTOM = ROTATION_VECTOR + 1  # a kind of Constraint, whose `regions` points at a Callback
MOST_STATES = 64


class Callback(Struct):
    function: int  # the address of a C function without arguments, which reads and writes the fields below
    states: Pointer[float]
    count: int
    wants_gradient: bool  # at the first state
    slack: float  # the least among the states
    peak: float  # the largest so far, which stands in for the constraint's tolerance
    gradient: Annotated[Pointer[float], MAX_JOINTS]


_as_callback = reinterpret(Callback)


@intrinsic
def _call(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        builder.call(builder.inttoptr(values[0], ir.FunctionType(ir.VoidType(), []).as_pointer()), [])
        return context.get_dummy_value()

    return types.none(types.int64), generate


@helper
def call_back(c: Constraint, a: Pointer[float], b: Pointer[float], count: int, dof: int, gradient: bool) -> Callback:
    """Evaluate `count` states, at most MOST_STATES, evenly spaced after a and up to b."""
    callback = _as_callback(c.regions)
    for i in range(count):
        for j in range(dof):
            callback.states[i * dof + j] = b[j] + (a[j] - b[j]) * (count - 1 - i) / count
    callback.count, callback.wants_gradient, callback.slack = count, gradient, -math.inf
    _call(callback.function)
    return callback
