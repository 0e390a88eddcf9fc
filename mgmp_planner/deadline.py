"""Lets the reading of a large scene give way to a request's deadline, without a budget in every signature."""

import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

T = TypeVar("T")

LARGE = 20_000  # triangles or cells; less is handled within a few milliseconds
MOST_JOBS = 2
_POLL = 0.005


class Deadline(Protocol):
    def check(self, doing: str) -> None: ...


_deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)
_jobs: dict[Hashable, Future[Any]] = {}
_lock = threading.Lock()


class heeding:
    """Inside this block, reading scenes and building fields raise whatever `budget.check` raises."""

    def __init__(self, budget: Deadline) -> None:
        self._budget = budget

    def __enter__(self) -> None:
        self._token = _deadline.set(self._budget)

    def __exit__(self, *_: object) -> None:
        _deadline.reset(self._token)


def checkpoint(doing: str) -> None:
    if (budget := _deadline.get()) is not None:
        budget.check(doing)


def in_time(entries: Collection[T], doing: str) -> Iterable[T]:
    """The entries, with a checkpoint every few dozen."""

    def checked() -> Iterator[T]:
        for index, entry in enumerate(entries):
            if not index & 63:
                checkpoint(doing)
            yield entry

    return entries if len(entries) <= 64 else checked()


def _run(key: Hashable, work: Callable[[], Any]) -> None:
    job = _jobs[key]
    try:
        job.set_result(work())
    except BaseException as error:  # the request that waits for it raises it
        job.set_exception(error)
    with _lock:
        del _jobs[key]


def unless_late(doing: str, size: int, work: Callable[[], T], key: Hashable = None) -> T:
    """The result of work that cannot be interrupted, which must release the GIL.

    Large work runs in a thread that outlives a late request: if it stores its result, asking again succeeds.
    Calls with equal keys share one run.
    """
    checkpoint(doing)
    if size < LARGE or _deadline.get() is None:
        return work()
    key, job = key or work, None
    while job is None or not job.done():
        with _lock:
            if job is None and key not in _jobs and len(_jobs) < MOST_JOBS:
                _jobs[key] = Future()
                threading.Thread(target=_run, args=(key, work), name="mgmp scene", daemon=True).start()
            job = job or _jobs.get(key)
            awaited = [job] if job else list(_jobs.values())
        wait(awaited, _POLL, "FIRST_COMPLETED")
        checkpoint(doing)
    return job.result()
