"""How long a request may take, in a form that compiled loops can read."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import ErrorCode, PlanningError
from ..kernels import tables


class Budget:
    """Starts when it is made. `cancel` may be called from any thread."""

    def __init__(self, seconds: float = math.inf) -> None:
        self.began = time.monotonic()
        self.deadline, self.cancelled = self.began + seconds, False
        self.table = tables.Budget.table([(self.deadline, 0)])

    def shorten(self, seconds: float) -> None:
        """End no later than this long after the start."""
        self.deadline = min(self.deadline, self.began + seconds)
        self.table.set(deadline=self.deadline)

    @contextmanager
    def optional_until(self, moment: float) -> Iterator[None]:
        """Work in this block is dropped at that moment on the monotonic clock, and the request goes on."""
        deadline, self.deadline = self.deadline, min(self.deadline, moment)
        self.table.set(deadline=self.deadline)
        try:
            yield
        except PlanningError as error:
            if error.code != ErrorCode.TIMED_OUT:
                raise
        finally:
            self.deadline = deadline
            self.table.set(deadline=deadline)

    def cancel(self) -> None:
        self.cancelled = True
        self.table.set(cancelled=True)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.began

    @property
    def remaining(self) -> float:
        return 0.0 if self.cancelled else self.deadline - time.monotonic()

    def check(self, doing: str = "searching for a path") -> None:
        """Raise PlanningError once the time is up or the request is cancelled."""
        if self.cancelled:
            raise PlanningError(f"cancelled while {doing}", ErrorCode.PREEMPTED)
        if self.remaining <= 0:
            raise PlanningError(
                f"the {self.deadline - self.began:.3g} s allowed ran out while {doing}", ErrorCode.TIMED_OUT
            )
