"""Where files live, and how they are written without ever being seen half done."""

import hashlib
import logging
import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .deadline import checkpoint
from .errors import InputError

Arrays = dict[str, Any]

MOST_CACHED_BYTES, UNUSED_DAYS = 256 * 2**20, 60  # for each kind of cache
_HASHED_AT_ONCE = 2**22
_ENTRY = re.compile(r"(\.[0-9a-f]{12}\.)?[0-9a-f]{32}(\.npz)?")
_log = logging.getLogger(__name__)


def cache_folder() -> Path:
    """Holds compiled kernels and fitted spheres. Deleting it costs only time."""
    if chosen := os.environ.get("MGMP_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "mgmp_planner"


def share_folder() -> Path:
    """The folder with urdf/, config/ and launch/: the checkout, or share/mgmp_planner of the installation."""
    package = Path(__file__).parent
    places = [package.resolve().parent, *(parent / "share" / "mgmp_planner" for parent in package.parents)]
    for place in places:
        if (place / "package.xml").is_file() and (place / "urdf").is_dir():
            return place
    raise InputError(f"share/mgmp_planner is missing from the installation at {package}; reinstall the package")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once it is whole and on disk."""
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # a pipe or a device such as /dev/stdout must be written to, not replaced
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(6)}.{path.name[-48:]}")
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        with suppress(OSError):  # there may be no earlier file
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """As `replacing`, for a file that the user asked for: a failure is an InputError."""
    try:
        with replacing(path) as scratch:
            yield scratch
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def write_text(path: Path, text: str) -> None:
    with writing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def digest(*parts: object) -> str:
    """A short name for this content. Arrays and bytes count by their bytes, all else by its repr."""
    state = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray | bytes):
            content = np.frombuffer(np.ascontiguousarray(part) if isinstance(part, np.ndarray) else part, np.uint8)
            for first in range(0, len(content), _HASHED_AT_ONCE):
                if first:
                    checkpoint("reading the scene")
                state.update(content[first : first + _HASHED_AT_ONCE].data)
            part = len(part)
        state.update(repr(part).encode())
    return state.hexdigest()[:32]


def mark_used(entry: Path) -> None:
    with suppress(OSError):
        os.utime(entry)


def prune(folder: Path) -> None:
    """Delete the entries of a cache that are long unused, and the least recently used ones past its size."""
    entries = []
    with suppress(OSError):
        for entry in folder.iterdir():
            if _ENTRY.fullmatch(entry.name):  # the folder may hold a user's files too
                with suppress(OSError):  # another process may be pruning
                    files = list(entry.iterdir()) if entry.is_dir() else [entry]
                    entries.append((entry.stat().st_mtime, sum(file.stat().st_size for file in files), entry))
    total, oldest = 0, time.time() - UNUSED_DAYS * 86400
    for used, size, entry in sorted(entries, reverse=True):
        if total > MOST_CACHED_BYTES or used < oldest:
            with suppress(OSError):
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        total += size


@cache
def _report_unwritable(folder: Path, reason: str) -> None:
    _log.warning(
        "cannot write to %s (%s), so every start is slow; set MGMP_CACHE_DIR to another folder", folder, reason
    )


_prune_once = cache(prune)


@contextmanager
def adding_to_cache(kind: str) -> Iterator[None]:
    """Around a write to the cache, whose failure costs only time."""
    _prune_once(cache_folder() / kind)
    try:
        yield
    except OSError as error:
        _report_unwritable(cache_folder(), error.strerror)


def cached_arrays(kind: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
    """The arrays stored under this digest, computed if they are absent or damaged."""
    path = cache_folder() / kind / f"{key}.npz"
    with suppress(Exception), path.open("rb") as file:  # damage can make the readers fail in any way
        arrays = dict(np.load(file, allow_pickle=False))
        if arrays.pop("_count") == len(arrays):
            mark_used(path)
            return arrays
    arrays = compute()
    with adding_to_cache(kind), replacing(path) as scratch:
        np.savez(scratch, _count=len(arrays), **arrays)
    return arrays
