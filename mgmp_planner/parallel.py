"""Runs independent jobs on every core, or on a Ray cluster. A job carries its own seed, so the split never shows."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from .errors import InputError, MgmpError
from .extras import import_extra

Job = TypeVar("Job")
Result = TypeVar("Result")


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends when the parent does, however that ends."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """Processes started in here keep their linear algebra to one thread, since every core has a worker."""
    added = {name: "1" for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS") if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


@dataclass(frozen=True)
class Workers:
    """`count` processes, or one for each core if it is 0. With the address of a `ray` cluster, that runs the jobs."""

    count: int = 0
    ray: str = ""

    def __post_init__(self) -> None:
        if self.count < 0:
            raise InputError(f"the number of workers must not be negative, not {self.count}")

    def map(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Results in the order of the jobs. `function` must be importable, and jobs and results plain data.

        Workers are new interpreters, so a script that calls this needs an `if __name__ == "__main__":` guard.
        """
        listed = list(jobs)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        count = min(self.count or cores, len(listed))
        if self.ray:
            return self._on_cluster(function, listed)
        return _in_processes(function, listed, count) if count > 1 else map(function, listed)

    def _on_cluster(self, function: Callable[[Job], Result], jobs: list[Job]) -> Iterator[Result]:
        ray = import_extra("ray", "ray")
        joining = not ray.is_initialized()
        try:
            if joining:
                ray.init(address=self.ray, log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            raise InputError(f"cannot join the Ray cluster at {self.ray}: {error}") from error
        try:
            task = ray.remote(lambda function, job: function(job))
            for reference in [task.remote(function, job) for job in jobs]:
                yield ray.get(reference)
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        finally:
            if joining:
                ray.shutdown()


def _in_processes(function: Callable[[Job], Result], jobs: list[Job], count: int) -> Iterator[Result]:
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        with _one_thread_each():
            results = pool.map(function, jobs)
        yield from results
    except BrokenProcessPool as error:
        hint = 'it ran out of memory, or the calling script lacks an `if __name__ == "__main__":` guard'
        raise MgmpError(f"a worker process died: {hint}") from error
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
