"""Saves a trajectory as a JointTrajectory or as CSV, and loads one from those or from a saved response."""

import csv
import io
import math
from pathlib import Path
from typing import Any

import numpy as np

from .bounds import require_at_most
from .errors import InputError, context
from .files import read_bytes, read_mapping
from .messages.request import read_seed
from .messages.response import FORMAT_VERSION, trajectory_message
from .problem.request import Seed
from .storage import write_text
from .trajectory.trajectory import Trajectory
from .values import field, fields, integer, items, number, numbers
from .writing import MAPPING_SUFFIXES, write_mapping

MAX_CSV_ROWS = 2_000_000
# A CSV column is headed by its quantity and then the joint, so that no name can begin a spreadsheet formula.
_QUANTITIES = {"position": "positions", "velocity": "velocities", "acceleration": "accelerations"}


def check_export(path: Path, rate: float | None = None) -> None:
    if path.suffix.lower() not in (".csv", *MAPPING_SUFFIXES):
        raise InputError(f"cannot tell the format of {path}; end it with .yaml, .json or .csv")
    if rate is not None and not 0 < rate < math.inf:
        raise InputError(f"the rate must be a positive number of rows a second, not {rate}")


def _csv(trajectory: Trajectory, rate: float | None) -> str:
    times, knots = trajectory.nanoseconds / 1e9, trajectory.knots
    if rate:
        require_at_most(math.ceil(min(trajectory.duration * rate, 1e18)), MAX_CSV_ROWS, "rows")
        times = np.arange(math.ceil(trajectory.duration * rate) + 1) / rate
        knots = np.stack([trajectory.at(times, derivative) for derivative in range(3)], axis=1)
        knots[-1] = trajectory.knots[-1]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(["time", *(f"{quantity} {joint}" for quantity in _QUANTITIES for joint in trajectory.joints)])
    writer.writerows(np.column_stack([times, knots.reshape(len(times), -1)]).tolist())
    return text.getvalue()


def save_trajectory(path: Path | str, trajectory: Trajectory, rate: float | None = None) -> None:
    """By the suffix, a trajectory_msgs/JointTrajectory or CSV. With `rate`, CSV has that many rows a second."""
    path = Path(path)
    check_export(path, rate)
    if path.suffix.lower() == ".csv":
        write_text(path, _csv(trajectory, rate))
    else:
        write_mapping(path, trajectory_message(trajectory))


def _from_csv(content: bytes) -> dict[str, Any]:
    try:
        header, *rows = list(filter(None, csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))) or [[]]
    except (csv.Error, UnicodeDecodeError) as error:
        raise InputError(str(error)) from error
    joints = [title.removeprefix("position ") for title in header if title.startswith("position ")]
    titles = ["time", *(f"{quantity} {joint}" for quantity in _QUANTITIES for joint in joints)]
    if not joints or header not in (titles, titles[: 1 + len(joints)]):
        raise InputError("its columns must be time, then `position JOINT`, `velocity JOINT` and `acceleration JOINT`")
    points: list[dict[str, Any]] = []
    for row in rows:
        if len(row) != len(header):
            raise InputError(f"row {len(points) + 2} has {len(row)} cells for {len(header)} columns")
        point: dict[str, Any] = {
            key: row[1 + i * len(joints) :][: len(joints)] for i, key in enumerate(_QUANTITIES.values())
        }
        points.append(point | {"time_from_start": {"sec": row[0]}})
    return {"joint_names": joints, "points": points}


def _joint_trajectory(path: Path | str) -> Any:
    content = read_bytes(path) if Path(path).suffix.lower() == ".csv" else read_mapping(path)
    with context(str(path)):
        message = _from_csv(content) if isinstance(content, bytes) else content
        if (version := integer(message.get("format_version", 0), "format_version")) > FORMAT_VERSION:
            raise InputError(f"its format, version {version}, is newer than this release reads")
        for wrapper in ("motion_plan_response", "trajectory", "joint_trajectory"):
            message = message.get(wrapper, message) if isinstance(message, dict) else message
        if not isinstance(message, dict) or not message.get("points"):
            raise InputError("it holds no trajectory points")
    return message


def load_route(path: Path | str) -> Seed:
    """The positions alone, from a saved response, a RobotTrajectory, a JointTrajectory or our CSV."""
    message = _joint_trajectory(path)
    with context(str(path)):
        return read_seed(message)


def load_start(path: Path | str) -> Any:
    """A saved response's RobotState, with the other joints and the held objects. None for a trajectory alone."""
    document = {} if Path(path).suffix.lower() == ".csv" else read_mapping(path)
    return field(document.get("motion_plan_response", document), "trajectory_start")


def has_speeds(path: Path | str) -> bool:
    """Whether `load_trajectory` is meant for this file, and not only `load_route`."""
    first = items(_joint_trajectory(path)["points"], "points")[0]
    return bool(field(first, "velocities") and field(first, "accelerations"))


def _nanoseconds(duration: Any) -> int:
    seconds, rest = (number(part, "time_from_start") for part in fields(duration, "a duration", sec=0, nanosec=0))
    if not 0 <= seconds + rest / 1e9 < 1e9:
        raise InputError(f"a point's time, {seconds + rest / 1e9:g} s, is out of range")
    return round(seconds * 1e9 + rest)


def load_trajectory(path: Path | str) -> Trajectory:
    """As `load_route`, with times, velocities and accelerations. Loading certifies nothing."""
    message = _joint_trajectory(path)
    with context(str(path)):
        joints, points = tuple(read_seed(message).joints), message["points"]
        knots = [[numbers(point.get(key) or (), key) for key in _QUANTITIES.values()] for point in points]
        if any(len(row) != len(joints) for knot in knots for row in knot):
            raise InputError(f"each point needs a velocity and an acceleration for each of its {len(joints)} joints")
        times = np.array([_nanoseconds(point.get("time_from_start")) for point in points], np.int64)
        if len(times) < 2 or (np.diff(times) <= 0).any():
            raise InputError("it needs two or more points, at increasing times")
        return Trajectory(joints, times, np.array(knots))
