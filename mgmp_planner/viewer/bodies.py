"""The robot and the objects on the page. Nodes are numbered, as viser would read a `/` in a name as a path."""

import itertools
from collections.abc import Collection, Mapping

import numpy as np
from viser import BatchedMeshHandle, MeshHandle, SceneApi

from ..geometry.poses import transformed
from ..geometry.shapes import Placed, Sphere
from ..scene.objects import SceneObject
from ..scene.scene import Scene
from ..surfaces import ALARM, OBSTACLE, PATH, Part, Surface, link_poses, surface
from .poses import place

_numbers = itertools.count()


def _mesh(api: SceneApi, parent: str, drawn: Surface, opacity: float | None = None) -> MeshHandle:
    vertices, faces, colour = drawn
    return api.add_mesh_simple(
        f"{parent}/{next(_numbers)}",
        vertices,
        faces,
        color=colour,
        opacity=opacity,
        flat_shading=True,
        side="front" if opacity else "double",  # a scene's mesh may be open, or wound either way
    )


class Figure:
    """One posture of the robot, with what it holds."""

    def __init__(self, api: SceneApi, path: str, parts: list[Part], opacity: float | None = None) -> None:
        self._api, self.root = api, api.add_frame(path, show_axes=False)
        links = dict.fromkeys(part.link for part in parts)
        self.frames = {link: api.add_frame(f"{path}/{next(_numbers)}", show_axes=False) for link in links}
        self.meshes = [(part, _mesh(api, self.frames[part.link].name, part.surface, opacity)) for part in parts]
        self.spheres: list[BatchedMeshHandle] = []

    def pose(self, scene: Scene, positions: Mapping[str, float]) -> None:
        poses = link_poses(scene, positions)
        for link, frame in self.frames.items():
            place(frame, poses[link])

    def highlight(self, names: Collection[str]) -> None:
        """These bodies take the alarm's colour, and the others turn pale, as a robot may itself be red."""
        for part, mesh in self.meshes:
            mesh.color = (ALARM if part.body in names else (215, 215, 220)) if names else part.surface.colour

    def show_spheres(self, scene: Scene, shown: bool) -> None:
        if shown and not self.spheres:
            covers = [(link, solid.spheres[:, :3], solid) for link, solid in scene.robot.solids.items()]
            for held in scene.attached.values():
                covers.append((held.link, transformed(held.solid.spheres[:, :3], held.body.pose), held.solid))
            vertices, faces, _ = surface([Placed(Sphere(1))], PATH)
            self.spheres = [
                self._api.add_batched_meshes_simple(
                    f"{self.frames[link].name}/{next(_numbers)}",
                    vertices,
                    faces,
                    np.tile([1.0, 0, 0, 0], (len(centres), 1)),
                    centres,
                    batched_scales=solid.spheres[:, 3],
                    batched_colors=(60, 200, 150),
                    opacity=0.45,
                    lod="off",
                )
                for link, centres, solid in covers
            ]
        for handle in self.spheres:
            handle.visible = shown


class World:
    """The scene's objects."""

    def __init__(self, api: SceneApi) -> None:
        self._api = api
        self._drawn: dict[str, SceneObject] = {}
        self.meshes: dict[str, MeshHandle] = {}
        self._lit: Collection[str] = ()

    def show(self, objects: Mapping[str, SceneObject]) -> None:
        for name, old in self._drawn.items():
            if name not in objects or objects[name].shapes is not old.shapes:
                self.meshes.pop(name).remove()
        for name, body in objects.items():
            if name not in self.meshes:
                self.meshes[name] = _mesh(self._api, "/objects", surface(body.shapes, OBSTACLE))
            if body is not self._drawn.get(name):
                place(self.meshes[name], body.pose)
        self._drawn = dict(objects)

    def highlight(self, names: Collection[str]) -> None:
        """The colour differs from the robot's, and lets it show through, so that the overlap can be seen."""
        changing, self._lit = self.meshes.keys() & {*names, *self._lit}, names
        for name, mesh in ((name, self.meshes[name]) for name in changing):
            mesh.color, mesh.opacity = ((255, 110, 0), 0.6) if name in names else (OBSTACLE, None)
