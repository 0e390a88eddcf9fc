"""Which files describe a robot: a bundled one's, or those of a MoveIt configuration package."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from ..errors import InputError, context, unknown
from ..files import read_mapping
from ..storage import share_folder
from ..values import text
from .packages import find_package, find_resource, package_folders

BUNDLED = ("baxter", "kuka", "dual_kuka")


class RobotFiles(NamedTuple):
    urdf: Path
    srdf: Path | None = None
    joint_limits: Path | None = None
    controllers: Path | None = None
    xacro_arguments: Mapping[str, str] = MappingProxyType({})


def bundled_files(name: str) -> RobotFiles:
    if name not in BUNDLED:
        raise unknown("robot", name, BUNDLED)
    config = share_folder() / "config" / name
    urdf = share_folder() / "urdf" / f"{name}.urdf.xacro"
    return RobotFiles(
        urdf, config / "robot.srdf.xacro", config / "joint_limits.yaml", config / "moveit_controllers.yaml"
    )


def local_file(name: Path | str) -> Path:
    """A path, or a package:// or file:// address."""
    return find_resource(name, Path.cwd(), "the file") if isinstance(name, str) and "://" in name else Path(name)


def _section(document: Any, name: str) -> Mapping[str, Any]:
    """Older Setup Assistants wrote URDF and SRDF in capitals."""
    section = document.get(name) or document.get(name.upper()) or {}
    if not isinstance(section, Mapping):
        raise InputError(f"{name} must be a mapping")
    return section


def _only(folder: Path, option: str, *patterns: str) -> Path | None:
    """The match of the first pattern that has any."""
    for pattern in patterns:
        if len(found := sorted(folder.glob(pattern))) > 1:
            names = ", ".join(str(path.relative_to(folder)) for path in found)
            raise InputError(f"{folder} has {names}; choose one with {option}")
        if found:
            return found[0]
    return None


def _described_in(folder: Path, kind: str) -> Path | None:
    places = [f"{place}*.{kind}{ending}" for place in ("config/", f"{kind}/", "") for ending in (".xacro", "")]
    return _only(folder, f"--{kind}", *places)


def package_files(
    folder: Path, urdf: Path | None = None, srdf: Path | None = None, joint_limits: Path | None = None
) -> RobotFiles:
    """Of a MoveIt configuration package, chosen as MoveItConfigsBuilder does. Files that are given take precedence."""
    record = folder / ".setup_assistant"
    document = read_mapping(record) if record.is_file() else {}
    with context(str(record)):
        recorded = _section(document, "moveit_setup_assistant_config")
        urdf_entry, srdf_entry = _section(recorded, "urdf"), _section(recorded, "srdf")
        try:
            words = shlex.split(text(urdf_entry.get("xacro_args") or "", "xacro_args"))
        except ValueError as error:
            raise InputError(f"xacro_args: {error}") from error
        if not srdf and srdf_entry.get("relative_path"):
            srdf = folder / text(srdf_entry["relative_path"], "relative_path")
    srdf = srdf or _described_in(folder, "srdf")
    names = [folder.resolve().name.removesuffix("_moveit_config"), *([srdf.name.partition(".")[0]] if srdf else [])]
    urdf = urdf or next(filter(Path.is_file, (folder / "config" / f"{name}.urdf.xacro" for name in names)), None)
    if not urdf and urdf_entry.get("relative_path"):
        with context(str(record)):
            package = text(urdf_entry.get("package") or "", "package")
            base = find_package(package, folder.resolve()) if package else folder
            urdf = base / text(urdf_entry["relative_path"], "relative_path")
    if not (urdf := urdf or _described_in(folder, "urdf")):
        raise InputError(f"{folder} neither holds nor names a URDF; add --urdf FILE")
    return RobotFiles(
        urdf,
        srdf,
        joint_limits or _only(folder, "--joint-limits", "config/joint_limits.yaml", "joint_limits.yaml"),
        _only(folder, "", "config/moveit_controllers.yaml"),
        {name: value for name, found, value in (word.partition(":=") for word in words) if found},
    )


def robot_files(
    robot: Path | str, urdf: Path | None = None, srdf: Path | None = None, joint_limits: Path | None = None
) -> RobotFiles:
    """`robot` is a bundled name, a MoveIt configuration package's folder or name, or a URDF."""
    if robot in BUNDLED:
        files = bundled_files(str(robot))
    elif not os.path.isdir(path := local_file(robot)) and (path.suffix or os.path.exists(path)):
        files = RobotFiles(path)
    else:
        named = package_folders(str(robot), Path.cwd()) if path.name == robot else ()
        if not (folder := path if os.path.isdir(path) else next(filter(os.path.isdir, named), None)):
            raise InputError(f"{str(robot)!r} is no file, folder, ROS package or bundled robot ({', '.join(BUNDLED)})")
        return package_files(folder, urdf, srdf, joint_limits)
    return files._replace(
        urdf=urdf or files.urdf, srdf=srdf or files.srdf, joint_limits=joint_limits or files.joint_limits
    )
