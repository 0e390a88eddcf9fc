"""Finds ROS packages and the files that a description names, with or without ROS. Nothing is ever downloaded."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ..errors import InputError


def _declared_name(folder: Path) -> str:
    manifest = folder / "package.xml"
    found = re.search(rb"<name>\s*([\w.-]+)", manifest.read_bytes()) if manifest.is_file() else None
    return found[1].decode() if found else ""


def _search_path(variable: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def package_folders(package: str, near: Path | None) -> Iterator[Path]:
    """Where a package may be, the surest first: installed, on ROS_PACKAGE_PATH, then around the description."""
    around = [near, *near.parents] if near else []
    yield from (prefix / "share" / package for prefix in _search_path("AMENT_PREFIX_PATH"))
    for folder in _search_path("ROS_PACKAGE_PATH") + around:
        if folder.name == package or _declared_name(folder) == package:
            yield folder
        yield folder / package


def find_package(package: str, near: Path | None) -> Path:
    for folder in package_folders(package, near):
        if folder.is_dir():
            return folder
    raise InputError(f"cannot find the package {package!r}; source its workspace or add its parent to ROS_PACKAGE_PATH")


def find_resource(uri: str, near: Path | None) -> Path:
    scheme, separator, rest = uri.partition("://")
    if not separator:
        candidates = [(near or Path()) / uri]
    elif scheme == "file":
        candidates = [(near or Path()) / rest, Path(unquote(rest))]
    elif scheme == "package":
        package, _, inside = rest.partition("/")
        renamed = [near, near.parent] if near else []  # a description copied out of its package
        candidates = [folder / inside for folder in [*package_folders(package, near), *renamed]]
    else:
        raise InputError(f"{uri} is not a local file; only package://, file:// and plain paths are read")
    for candidate in candidates:
        if candidate.is_file():
            return candidate
    hint = "; source its workspace or add its parent to ROS_PACKAGE_PATH" if scheme == "package" else ""
    raise InputError(f"cannot find the mesh {uri}{hint}")
