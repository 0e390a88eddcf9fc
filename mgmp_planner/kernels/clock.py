"""The clock that `time.monotonic` reads, and the request's budget, for compiled loops."""

import time

from numba.core import types

from .compile import helper
from .memory import Pointer, numba_type
from .tables import World, stack_ints

_CLOCK = time.CLOCK_MONOTONIC
_clock_gettime = types.ExternalFunction("clock_gettime", types.int32(types.int32, numba_type(Pointer[int])))


@helper
def now() -> float:
    reading = stack_ints(2)
    _clock_gettime(_CLOCK, reading)
    return reading[0] + 1e-9 * reading[1]


@helper
def out_of_time(w: World) -> bool:
    return w.budget.cancelled != 0 or now() > w.budget.deadline
