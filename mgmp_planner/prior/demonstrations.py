"""Routes that a person showed, from trajectory files or a ROS 2 bag, as a source for training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import numpy as np

from ..arrays import Array
from ..errors import InputError, context
from ..extras import import_extra
from ..kernels.shortcut import path_length
from ..messages.scene import load_scene
from ..problem.request import Seed
from ..problem.space import Space
from ..scene.scene import Scene
from ..storage import digest
from ..trajectory_files import load_route
from ..writing import MAPPING_SUFFIXES
from .curves import as_route, line
from .data import Source
from .layouts import bare

SHIFT = 0.1  # radians by which a copy's ends are moved, so that the style carries over to nearby queries
LEAST_FREE = 0.9  # of a route's waypoints: a person may brush past what the scene shows as solid
PAUSE, STILL, SHORTEST = 0.5, 0.01, 0.1  # in a recording, this many seconds within so many radians end a motion
_TRAJECTORY, _STATE = "trajectory_msgs/msg/JointTrajectory", "sensor_msgs/msg/JointState"


@dataclass(frozen=True, eq=False)
class Demonstrations(Source):
    shown: Array = field(default_factory=lambda: np.empty(0))  # (route, waypoint, joint)
    imitated: ClassVar[bool] = True

    @property
    def title(self) -> str:
        return f"{self.scene.robot.name}, {self.group}: {len(self.shown)} demonstrations"

    @property
    def key(self) -> str:
        return digest(super().key, self.shown)

    def routes(self, seed: tuple[int, ...], count: int) -> tuple[list[Array], list[int]]:
        rng, space, routes = np.random.default_rng(seed), self.space, list[Array]()
        while len(routes) < count:
            shifts = rng.normal(0, SHIFT, (2, count, space.dof)) * rng.random((count, 1)) ** 2
            copies = (rng.choice(self.shown, count) + line(*shifts)).clip(space.lower, space.upper)
            free = space.free(copies)
            usable = copies[(free.mean(axis=1) >= LEAST_FREE) & free[:, 0] & free[:, -1]]
            if not len(usable):
                raise InputError("the demonstrations collide with their scene")
            routes += list(usable)
        return routes[:count], [0] * count


def _motions(times: Array, states: Array) -> Iterator[Array]:
    """The stretches of a recording between its pauses."""
    later = np.searchsorted(times, times + PAUSE).clip(max=len(times) - 1)
    moving = np.concatenate([[False], np.abs(states[later] - states).max(axis=1) > STILL, [False]])
    for first, end in np.flatnonzero(np.diff(moving)).reshape(-1, 2):
        if path_length(motion := states[first : end + 1]) > SHORTEST:
            yield motion


def _from_bag(path: Path, joints: Sequence[str]) -> list[Seed]:
    """Its JointTrajectory messages for these joints or, if it has none, the motions in its joint states."""
    highlevel, typesys = (import_extra(f"rosbags.{name}", "bags") for name in ("highlevel", "typesys"))
    seeds, times, states, latest = [], [], [], dict[str, float]()
    try:
        with highlevel.AnyReader([path], default_typestore=typesys.get_typestore(typesys.Stores.ROS2_JAZZY)) as bag:
            wanted = [connection for connection in bag.connections if connection.msgtype in (_TRAJECTORY, _STATE)]
            for connection, nanoseconds, raw in bag.messages(wanted) if wanted else ():
                message = bag.deserialize(raw, connection.msgtype)
                if connection.msgtype == _STATE:
                    latest.update(zip(message.name, message.position, strict=False))
                    if all(name in latest for name in joints):
                        times.append(1e-9 * nanoseconds)
                        states.append([latest[name] for name in joints])
                elif set(joints) <= set(message.joint_names) and len(message.points) > 1:
                    seeds.append(Seed(message.joint_names, np.array([point.positions for point in message.points])))
    except (highlevel.AnyReaderError, OSError, ValueError) as error:
        raise InputError(f"cannot read the bag: {error}") from error
    return seeds or [Seed(joints, motion) for motion in (_motions(np.array(times), np.array(states)) if times else ())]


def _is_bag(path: Path) -> bool:
    return (path / "metadata.yaml").exists() or path.suffix in (".mcap", ".db3")


def _routes_in(path: Path, space: Space) -> Iterator[Array]:
    seeds = [] if _is_bag(path) else [load_route(path)]
    with context(str(path)):
        for seed in seeds or _from_bag(path, space.joints):
            waypoints = seed.in_order(space.joints, "it")
            waypoints[:, space.arm.wraps] = np.unwrap(waypoints[:, space.arm.wraps], axis=0)
            yield as_route(waypoints)


def read_demonstrations(path: Path, scene: Scene, group: str) -> Demonstrations:
    """From a bag, a trajectory file, or a folder of those. A folder's `scene.*` replaces `scene`."""
    entries = sorted(path.iterdir()) if path.is_dir() and not _is_bag(path) else [path]
    for entry in (entry for entry in entries if entry.stem == "scene"):
        scene = load_scene(scene.robot, entry)
    readable = (entry for entry in entries if _is_bag(entry) or entry.suffix.lower() in (".csv", *MAPPING_SUFFIXES))
    space = Space(scene, group)
    shown = [route for entry in readable if entry.stem != "scene" for route in _routes_in(entry, space)]
    if not shown:
        raise InputError(f"{path} holds no motion of group {group!r}")
    return Demonstrations(scene, group, bare, np.array(shown))
