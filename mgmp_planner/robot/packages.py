"""Finds ROS packages and the files that a description names, with or without ROS. Nothing is ever downloaded."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from ..errors import InputError

SEARCH_DEPTH, MOST_FOLDERS = 4, 20_000  # below a workspace's src or an entry of ROS_PACKAGE_PATH
_CURE = "source its workspace, or add a folder above it to ROS_PACKAGE_PATH"
_log = logging.getLogger(__name__)


def declared_name(folder: Path) -> str:
    """From its package.xml; empty if the folder is no package."""
    with suppress(OSError):
        manifest = re.sub(rb"(?s)<!--.*?-->", b"", (folder / "package.xml").read_bytes())
        if found := re.search(rb"<name>\s*([\w.-]+)", manifest):
            return found[1].decode()
    return ""


def _search_path(variable: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _folders_below(top: Path, depth: int) -> Iterator[Path]:
    """The shallowest first. As colcon does, it skips ignored folders and does not look inside a package."""
    level = [top]
    for _ in range(depth):
        parents, level = level, []
        for parent in parents:
            with suppress(OSError), os.scandir(parent) as entries:
                names = sorted(entry.name for entry in entries if entry.is_dir() and entry.name[0] != ".")
                for folder in (parent / name for name in names):
                    if not os.path.exists(folder / "COLCON_IGNORE"):
                        yield folder
                        level += [] if os.path.exists(folder / "package.xml") else [folder]


def _matches_below(top: Path, package: str, depth: int) -> Iterator[Path]:
    return (folder for folder in islice(_folders_below(top, depth), MOST_FOLDERS) if declared_name(folder) == package)


def package_folders(package: str, near: Path | None) -> Iterator[Path]:
    """Where a package may be: installed, on ROS_PACKAGE_PATH, around the description, then in its workspace."""
    listed, around = _search_path("ROS_PACKAGE_PATH"), [near, *near.parents] if near else []
    yield from (prefix / "share" / package for prefix in _search_path("AMENT_PREFIX_PATH"))
    for folder in listed + around:
        if folder.name == package or declared_name(folder) == package:
            yield folder
        yield folder / package
        if folder in listed:
            yield from _matches_below(folder, package, SEARCH_DEPTH)
    for folder in around:
        if declared_name(folder):
            yield from _matches_below(folder.parent, package, 1)
        elif folder.name == "src":
            yield from _matches_below(folder, package, SEARCH_DEPTH)
        yield folder / package / "share" / package  # beside it in a colcon install


def find_package(package: str, near: Path | None) -> Path:
    for folder in package_folders(package, near):
        if os.path.isdir(folder):
            return folder
    raise InputError(f"cannot find the package {package!r}; {_CURE}")


@lru_cache(64)
def _note_stand_in(package: str, folder: Path) -> None:
    _log.warning("the package %r was not found, so %s stands in for it", package, folder)


def _in_package(package: str, inside: str, near: Path | None) -> Path | None:
    found = False
    for folder in package_folders(package, near):
        if os.path.isfile(folder / inside):
            return folder / inside
        found = found or os.path.isdir(folder)
    # A description copied out of its package. Another package's file of the same name is no substitute.
    for folder in [near, near.parent] if near and not found else ():
        if os.path.isfile(folder / inside) and not declared_name(folder):
            _note_stand_in(package, folder)
            return folder / inside
    return None


def find_resource(uri: str, near: Path | None, what: str = "the mesh") -> Path:
    scheme, separator, rest = uri.partition("://")
    if not separator:
        candidates = [(near or Path()) / uri]
    elif scheme == "file":
        candidates = [(near or Path()) / rest, Path(unquote(rest))]
    elif scheme == "package":
        package, _, inside = rest.partition("/")
        if path := _in_package(package, inside.lstrip("/"), near):
            return path
        raise InputError(f"cannot find {what} {uri}; {_CURE}")
    else:
        raise InputError(f"{uri} is not a local file; only package://, file:// and plain paths are read")
    for candidate in candidates:
        if os.path.isfile(candidate):
            return candidate
    raise InputError(f"cannot find {what} {uri}")
