"""Where files live, and how they are written without ever being seen half done."""

import hashlib
import os
import secrets
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from .errors import InputError

Arrays = dict[str, Any]


def cache_folder() -> Path:
    """Holds compiled kernels and fitted spheres. Deleting it costs only time."""
    if chosen := os.environ.get("MGMP_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mgmp_planner"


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
    scratch = path.with_name(f".{secrets.token_hex(6)}.{path.name}")
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    try:
        with replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def digest(*parts: object) -> str:
    """A short name for this content. Arrays and bytes count by their bytes, all else by its repr."""
    state = hashlib.sha256()
    for part in parts:
        state.update(part.tobytes() if isinstance(part, np.ndarray) else part if isinstance(part, bytes) else b"")
        state.update(repr(len(part) if isinstance(part, np.ndarray | bytes) else part).encode())
    return state.hexdigest()[:32]


def cached_arrays(kind: str, key: str, compute: Callable[[], Arrays]) -> Arrays:
    """The arrays stored under this key, computed if they are absent or damaged. A full disk costs only time."""
    path = cache_folder() / kind / f"{key}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), path.open("rb") as file:
        return dict(np.load(file, allow_pickle=False))
    arrays = compute()
    with suppress(OSError), replacing(path) as scratch:
        np.savez(scratch, **arrays)
    return arrays
