"""Keeps each plugin's world between its requests, which then bring only the changes. See plugin/scene_writer.hpp."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from ..deadline import checkpoint
from ..errors import ErrorCode, InputError, context
from ..messages.objects import apply_collision_objects
from ..messages.scene import apply_scene
from ..recent import Recent
from ..robot.model import Robot
from ..scene.field import Objects
from ..scene.objects import OCTOMAP
from ..scene.scene import Scene

LABEL = "mgmp_planner/world/1"
MOST_CLIENTS = 4
_POLL = 0.005


def _forgotten() -> InputError:
    """The plugin answers this code with its whole world."""
    return InputError("the scene came as changes to a world that this node lacks", ErrorCode.SENSOR_INFO_STALE)


def _changed(robot: Robot, base: Future[Objects] | None, world: Any) -> Objects:
    if base and base.exception():
        raise _forgotten()
    before = base.result() if base else Objects()
    with context("scene"):
        after = apply_collision_objects(Scene(robot, objects=before), world.collision_objects, lend_pose=False).objects
    world.collision_objects = []
    # In MoveIt's order, so that the answer does not depend on how the world came about.
    return after if after.keys() <= before.keys() else Objects(sorted(after.items()))


class KeptWorlds:
    """Changes are applied in order, and to the end even if their request is late: the next needs them."""

    def __init__(self) -> None:
        self._latest: Recent[tuple[str, Future[Objects]]] = Recent(MOST_CLIENTS)
        self._thread = ThreadPoolExecutor(1, "worlds")

    def receive(self, robot: Robot, scene: Any) -> Future[Objects] | None:
        """The objects of a PlanningScene message that a plugin has labelled. None for any other."""
        if not scene.name.startswith(f"{LABEL} "):
            return None
        if len(words := scene.name.split()) != 4:
            raise InputError(f"the scene name {scene.name!r} is reserved for the plugin")
        _, client, base, serial = words
        kept, objects = self._latest.find(client) or ("0", None)
        if base not in ("0", kept):
            raise _forgotten()
        if objects is None or base != serial:
            objects = self._thread.submit(_changed, robot, None if base == "0" else objects, scene.world)
            self._latest.put(client, (serial, objects))
        return objects


def scene_with(robot: Robot, message: Any, kept: Future[Objects]) -> Scene:
    """The message's scene, with the objects that `receive` gave for it."""
    while not wait([kept], _POLL).done:
        checkpoint("reading the scene")
    objects = kept.result()
    with context("scene"):
        scene = apply_scene(Scene(robot), message)
    return scene.changed(objects=objects.with_entry(OCTOMAP, scene.objects[OCTOMAP]) if scene.objects else objects)
