"""Triangles and colours for showing shapes and robots, in plots and in the viewer."""

import logging
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

import numpy as np
from trimesh import creation

from .arrays import Array
from .errors import InputError
from .geometry.mesh_files import read_mesh
from .geometry.poses import pose_from_rpy, transformed, z_onto
from .geometry.shapes import Box, Cells, Cone, Cylinder, Mesh, Placed, Plane, Shape, Sphere
from .robot.model import Robot
from .robot.packages import find_resource
from .robot.xml_files import parse_xml
from .scene.scene import Scene

Colour: TypeAlias = tuple[int, int, int]
ROBOT, OBSTACLE, HELD, PATH, ALARM = (196, 201, 210), (205, 175, 130), (150, 110, 200), (20, 110, 230), (235, 30, 50)
PLANE_SIDE, SECTIONS = 4.0, 32
_log = logging.getLogger(__name__)


class Surface(NamedTuple):
    vertices: Array
    faces: Array
    colour: Colour


class Part(NamedTuple):
    body: str  # the link, or an object that it holds
    link: str
    surface: Surface  # in the link's frame


def _triangles(shape: Shape) -> tuple[Array, Array]:
    if isinstance(shape, Mesh):
        return shape.vertices, shape.faces
    if isinstance(shape, Cells):
        cube, cubes = creation.box((2, 2, 2)), shape.cubes[:, None]
        faces = cube.faces + 8 * np.arange(len(cubes))[:, None, None]
        return (cubes[..., :3] + cubes[..., 3:] * cube.vertices).reshape(-1, 3), faces.reshape(-1, 3)
    if isinstance(shape, Plane):
        *normal, offset = np.array([shape.a, shape.b, shape.c, shape.d]) / np.linalg.norm([shape.a, shape.b, shape.c])
        mesh = creation.box((PLANE_SIDE, PLANE_SIDE, 1e-3), z_onto(normal, [-offset * part for part in normal]))
        return mesh.vertices, mesh.faces
    if isinstance(shape, Box):
        mesh, scale = creation.box(), (shape.x, shape.y, shape.z)
    elif isinstance(shape, Sphere):
        mesh, scale = creation.icosphere(2), (shape.radius,) * 3
    else:
        mesh = (creation.cone if isinstance(shape, Cone) else creation.cylinder)(1, 1, SECTIONS)
        mesh.vertices -= mesh.bounds.mean(axis=0)
        scale = shape.radius, shape.radius, shape.height
    return mesh.vertices * scale, mesh.faces


def surface(shapes: tuple[Placed, ...] | list[Placed], colour: Colour) -> Surface:
    """Of one or more shapes, in the frame that they are posed in."""
    parts = [(*_triangles(shape), at) for shape, at in shapes]
    firsts = np.cumsum([0, *(len(vertices) for vertices, _, _ in parts)])
    return Surface(
        np.concatenate([transformed(np.asarray(vertices), at) for vertices, _, at in parts]),
        np.concatenate([faces + first for (_, faces, _), first in zip(parts, firsts, strict=False)]),
        colour,
    )


def _numbers(element: Element | None, attribute: str, default: str) -> list[float]:
    return list(map(float, (default if element is None else element.get(attribute, default)).split()))


def _visual(element: Element, robot: Robot) -> Placed:
    geometry, origin = element.findall("geometry/*")[0], element.find("origin")
    shape: Shape
    if geometry.tag == "mesh":
        x, y, z = _numbers(geometry, "scale", "1 1 1")
        shape = read_mesh(find_resource(geometry.get("filename", ""), robot.folder), (x, y, z))
    else:
        kind, sizes = {"box": (Box, "size"), "sphere": (Sphere, "radius"), "cylinder": (Cylinder, "length radius")}[
            geometry.tag
        ]
        shape = kind(*(value for size in sizes.split() for value in _numbers(geometry, size, "")))
    return Placed(shape, pose_from_rpy(_numbers(origin, "xyz", "0 0 0"), _numbers(origin, "rpy", "0 0 0")))


def _colour(material: Element | None, named: dict[str | None, Element]) -> Colour:
    if material is None or (colour := named.get(material.get("name"), material.find("color"))) is None:
        return ROBOT
    red, green, blue = (round(255 * min(max(part, 0), 1)) for part in _numbers(colour, "rgba", "")[:3])
    return red, green, blue


def _link_surfaces(robot: Robot) -> dict[str, list[Surface]]:
    """Each link's visuals by colour; or its collision shapes, if it has no visuals that can be read."""
    root, surfaces, unread = parse_xml(robot.urdf), {}, []
    named = {m.get("name"): c for m in root.iter("material") if m.get("name") and (c := m.find("color")) is not None}
    for link in root.findall("link"):
        name, by_colour = link.get("name", ""), dict[Colour, list[Placed]]()
        try:
            for visual in link.findall("visual"):
                by_colour.setdefault(_colour(visual.find("material"), named), []).append(_visual(visual, robot))
        except (InputError, LookupError, TypeError, ValueError) as error:  # planning never reads visuals
            by_colour = {}
            unread.append(f"{name}: {error}")
        if not by_colour and robot.links[name]:
            by_colour = {ROBOT: list(robot.links[name])}
        surfaces[name] = [surface(shapes, colour) for colour, shapes in by_colour.items()]
    if unread:
        _log.warning("showing collision shapes for %d links whose visuals cannot be read (%s)", len(unread), unread[0])
    return {name: parts for name, parts in surfaces.items() if parts}


def robot_parts(scene: Scene) -> list[Part]:
    """The links, and the objects that they hold."""
    parts = [Part(link, link, entry) for link, entries in _link_surfaces(scene.robot).items() for entry in entries]
    for name, held in scene.attached.items():
        shapes = [Placed(shape, held.body.pose @ at) for shape, at in held.body.shapes]
        parts.append(Part(name, held.link, surface(shapes, HELD)))
    return parts


def link_poses(scene: Scene, positions: Mapping[str, float]) -> dict[str, Array]:
    """In the planning frame, with these joints moved."""
    chain = scene.robot.chain
    frames = scene.base @ chain.frame_poses([positions.get(name, scene.positions[name]) for name in chain.variables])
    return {link: frames[frame] @ offset for link, (frame, offset) in chain.links.items()}
