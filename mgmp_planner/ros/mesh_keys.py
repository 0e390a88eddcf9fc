"""Keeps the plugin's meshes between requests, so that each is received and read once. See plugin/mesh_keys.hpp."""

from typing import Any

from ..bounds import MAX_TRIANGLES
from ..errors import ErrorCode, InputError, context
from ..geometry.shapes import Shape
from ..messages.geometry import read_shapes
from ..recent import Recent

DATABASE = "mgmp_planner/meshes/1"


def _size(meshes: list[Any]) -> int:
    """In triangles, and more for each entry: a small mesh's tree takes far more room than its faces."""
    return 10_000 + sum(len(mesh.faces) for mesh in meshes)


class MeshKeys:
    def __init__(self) -> None:
        self._meshes: Recent[list[Shape]] = Recent(MAX_TRIANGLES, _size)

    def restore(self, goal: Any) -> None:
        """Put parsed meshes into each labelled object of a MoveGroup goal, in place."""
        scene = goal.planning_options.planning_scene_diff
        attached = [*scene.robot_state.attached_collision_objects, *goal.request.start_state.attached_collision_objects]
        for body in (*scene.world.collision_objects, *(entry.object for entry in attached)):
            if body.type.db != DATABASE:
                continue
            with context(f"object {body.id!r}"):
                if body.meshes:
                    self._meshes.put(body.type.key, [shape for shape, _ in read_shapes("mesh", body.meshes, ())])
                if (meshes := self._meshes.find(body.type.key)) is None:
                    raise InputError("its meshes came as a key that this node lacks", ErrorCode.SENSOR_INFO_STALE)
            body.meshes[:] = meshes
