"""A bounded queue of requests. Each is answered by its deadline, whether it waits, runs or hangs."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ..errors import ErrorCode, MgmpError
from ..pipeline import Response
from ..problem.budget import Budget
from .process import in_background

GRACE = 0.015  # seconds past its deadline in which a request may give its own, more telling, reason
_log = logging.getLogger(__name__)


def failure(error: Exception) -> Response:
    if isinstance(error, MgmpError):
        return Response(error.code, str(error))
    _log.error("a request failed", exc_info=error)
    return Response(ErrorCode.CRASH, f"the node raised {error!r}")


@dataclass(eq=False)
class Job:
    """`reply` is called exactly once, on any thread. The budget has been running since the request arrived."""

    budget: Budget
    work: Callable[[], Response]
    reply: Callable[[Response], None]


class Scheduler:
    """A job that overruns gives up its turn, but its thread counts against the queue until it returns."""

    def __init__(self, workers: int, queue_size: int) -> None:
        self.workers, self.capacity, self.last_refusal = workers, workers + queue_size, -math.inf
        self._waiting: deque[Job] = deque()
        self._running: set[Job] = set()
        self._overrunning: set[Job] = set()
        self._threads = ThreadPoolExecutor(2 * self.capacity, "planner")
        self._changed, self._alarm = threading.Condition(), math.inf
        in_background(self._watch)

    @property
    def counts(self) -> dict[str, int]:
        sizes = map(len, (self._running, self._waiting, self._overrunning))
        return dict(zip(("planning", "waiting", "overrunning"), sizes, strict=True))

    def submit(self, job: Job) -> None:
        with self._changed:
            counts = self.counts
            if admitted := sum(counts.values()) < self.capacity:
                self._waiting.append(job)
                self._start_waiting()
                if job.budget.deadline + GRACE < self._alarm:
                    self._changed.notify()
            else:
                self.last_refusal = time.monotonic()
        if not admitted:
            load = ", ".join(f"{count} {state}" for state, count in counts.items() if count)
            job.reply(Response(ErrorCode.FAILURE, f"the planner is overloaded ({load}); try again or raise queue_size"))

    def cancel(self, job: Job) -> None:
        job.budget.cancel()
        self._cut_short(job, ErrorCode.PREEMPTED, "cancelled")

    def cancel_all(self) -> None:
        with self._changed:
            jobs = [*self._waiting, *self._running]
        for job in jobs:
            job.budget.cancel()
            self._cut_short(job, ErrorCode.PREEMPTED, "the node shut down")

    def _start_waiting(self) -> None:
        while self._waiting and len(self._running) < self.workers:
            self._running.add(job := self._waiting.popleft())
            self._threads.submit(self._run, job)

    def _run(self, job: Job) -> None:
        try:
            response = job.work()
        except Exception as error:
            response = failure(error)
        except SystemExit:
            response = Response(ErrorCode.CRASH, "the planner called sys.exit")
        with self._changed:
            unanswered = job in self._running
            self._running.discard(job)
            self._overrunning.discard(job)
            self._start_waiting()
        if unanswered:
            self._reply(job, response)

    def _cut_short(self, job: Job, code: ErrorCode, why: str) -> None:
        with self._changed:
            if job in self._running:
                self._running.remove(job)
                self._overrunning.add(job)
                self._start_waiting()
                doing = "planning"
            elif job in self._waiting:
                self._waiting.remove(job)
                doing = "waiting behind other requests"
            else:
                return
        self._reply(job, Response(code, f"{why} while {doing}", planning_time=job.budget.elapsed))

    def _reply(self, job: Job, response: Response) -> None:
        try:
            job.reply(response)
        except Exception:
            _log.exception("a reply could not be sent")

    def _watch(self) -> None:
        while True:
            with self._changed:
                jobs, now = [*self._waiting, *self._running], time.monotonic()
                late = [job for job in jobs if job.budget.deadline + GRACE <= now]
                if not late:
                    self._alarm = min([now + 0.5, *(job.budget.deadline + GRACE for job in jobs)])
                    self._changed.wait(self._alarm - now)
            for job in late:
                allowed = job.budget.deadline - job.budget.began
                self._cut_short(job, ErrorCode.TIMED_OUT, f"the {allowed:.3g} s allowed ran out")
