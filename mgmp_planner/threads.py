"""Keeps linear algebra to one thread while planning. Its matrices are small, and a busy core stalls a whole team."""

import threading

import numpy  # noqa: F401  (its library must be loaded to be found)
from threadpoolctl import ThreadpoolController


class _OneBlasThread:
    """The limit belongs to the process, so the first thread to enter sets it and the last to leave lifts it."""

    def __init__(self) -> None:
        self._libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        self._lock, self._inside, self._before = threading.Lock(), 0, list[int]()

    def __enter__(self) -> None:
        with self._lock:
            self._inside += 1
            if self._inside == 1:
                self._before = [library.get_num_threads() for library in self._libraries]
                for library in self._libraries:
                    library.set_num_threads(1)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                for library, count in zip(self._libraries, self._before, strict=True):
                    library.set_num_threads(count)


one_blas_thread = _OneBlasThread()
