"""A URDF's links and joints, checked to form one tree."""

import math
import xml.etree.ElementTree as ElementTree
from dataclasses import replace
from pathlib import Path
from typing import Any

from urdf_parser_py import urdf as parser

from ..bounds import MAX_LINKS, require_at_most, require_coordinate
from ..errors import InputError, context, unknown
from ..geometry.mesh_files import read_mesh
from ..geometry.poses import IDENTITY, pose_from_rpy
from ..geometry.shapes import Box, Cylinder, Placed, Shape, Sphere
from .model import Joint, Mimic, Robot
from .packages import find_resource
from .xml_files import parse_xml

# What planning reads, with its attributes. The parser is given nothing else, as it trips over vendors' extensions.
_READ = {
    "link": "name", "collision": "", "geometry": "", "origin": "xyz rpy", "box": "size", "sphere": "radius",
    "cylinder": "radius length", "mesh": "filename scale", "joint": "name type", "parent": "link", "child": "link",
    "axis": "xyz", "limit": "lower upper velocity effort", "mimic": "joint multiplier offset",
    "safety_controller": "soft_lower_limit soft_upper_limit k_velocity",
}  # fmt: skip
_IMPLIED = {
    "axis": {"xyz": "1 0 0"},
    "limit": {"velocity": "0", "effort": "0"},
    "safety_controller": {"k_velocity": "0", "soft_lower_limit": "-inf", "soft_upper_limit": "inf"},
}


def _essentials(element: ElementTree.Element) -> ElementTree.Element:
    given = {key: value for key, value in element.items() if key in _READ[element.tag].split()}
    result = ElementTree.Element(element.tag, _IMPLIED.get(element.tag, {}) | given)
    for child in element:
        if child.tag in _READ:
            result.append(_essentials(child))
        elif element.tag == "geometry":
            raise InputError(f"<{child.tag}> geometry is not supported; use a box, cylinder, sphere or mesh")
    return result


def _parse(kind: Any, element: ElementTree.Element) -> Any:
    try:
        return kind.from_xml_string(ElementTree.tostring(_essentials(element), encoding="unicode"))
    except InputError:
        raise
    except Exception as error:  # the parser raises bare Exceptions
        raise InputError(" ".join(str(error).split())) from error


def _origin(origin: Any) -> Any:
    return IDENTITY if origin is None else pose_from_rpy(origin.xyz, origin.rpy)


def _shape(geometry: Any, folder: Path | None) -> Shape:
    if isinstance(geometry, parser.Box):
        return Box(*geometry.size)
    if isinstance(geometry, parser.Sphere):
        return Sphere(geometry.radius)
    if isinstance(geometry, parser.Cylinder):
        return Cylinder(geometry.length, geometry.radius)
    return read_mesh(find_resource(geometry.filename, folder), geometry.scale or (1.0, 1.0, 1.0))


def _link(element: ElementTree.Element, folder: Path | None) -> tuple[Placed, ...]:
    return tuple(Placed(_shape(c.geometry, folder), _origin(c.origin)) for c in _parse(parser.Link, element).collisions)


def _joint(element: ElementTree.Element) -> Joint:
    given = _parse(parser.Joint, element)
    x, y, z = given.axis or (1.0, 0.0, 0.0)
    length = math.hypot(x, y, z)
    joint = Joint(given.name, given.type, given.parent, given.child, _origin(given.origin), (1.0, 0.0, 0.0))
    if not joint.moves:
        return joint
    if not 1e-9 < length < math.inf:
        raise InputError(f"its axis must be finite and not zero, but is {given.axis}")
    joint = replace(joint, axis=(x / length, y / length, z / length))
    if mimic := given.mimic:
        multiplier, offset = 1.0 if mimic.multiplier is None else mimic.multiplier, mimic.offset or 0.0
        require_coordinate(multiplier + offset, "a mimic's multiplier and offset")
        joint = replace(joint, mimic=Mimic(mimic.joint, multiplier, offset))
    if given.limit and given.limit.velocity:
        require_coordinate(min(abs(given.limit.velocity), 1.0), "its velocity limit")
        joint = replace(joint, velocity=abs(given.limit.velocity), sources={"velocity": "URDF"})
    if joint.kind == "continuous":
        return joint
    if not given.limit:
        raise InputError(f"a {joint.kind} joint needs a <limit>")
    lower, upper, source = given.limit.lower, given.limit.upper, "URDF"
    if soft := given.safety_controller:
        lower, upper, source = max(lower, soft.soft_lower_limit), min(upper, soft.soft_upper_limit), "URDF soft limits"
    if not lower <= upper or not math.isfinite(upper - lower):
        raise InputError(f"its limits {lower} to {upper} leave no finite range")
    return replace(joint, lower=lower, upper=upper, sources={**joint.sources, "lower": source, "upper": source})


def _depth_first(links: dict[str, Any], joints: dict[str, Joint]) -> tuple[str, list[Joint]]:
    children: dict[str, list[Joint]] = {name: [] for name in links}
    parents: dict[str, str] = {}
    for name in sorted(joints, reverse=True):
        joint = joints[name]
        for link in {joint.parent, joint.child} - links.keys():
            raise unknown(f"link in joint {name!r}:", link, links)
        if parents.setdefault(joint.child, name) != name:
            raise InputError(
                f"link {joint.child!r} is the child of both {parents[joint.child]!r} and {name!r}: a cycle"
            )
        children[joint.parent].append(joint)
    roots = [name for name in links if name not in parents]
    if len(roots) > 1:
        raise InputError(f"no joint connects the links {roots[0]!r} and {roots[1]!r}")
    ordered, stack = [], list(children[roots[0]]) if roots else []
    while stack:
        ordered.append(stack.pop())
        stack += children[ordered[-1].child]
    for name in sorted(joints.keys() - {joint.name for joint in ordered}):
        raise InputError(f"joint {name!r} is part of a cycle, or hangs from one")
    return roots[0], ordered


def _with_final_source(joint: Joint, joints: dict[str, Joint]) -> Joint:
    mimic, seen = joint.mimic, {joint.name}
    while mimic:
        if mimic.source not in joints:
            raise unknown(f"joint for {joint.name!r} to mimic:", mimic.source, joints)
        if mimic.source in seen:
            raise InputError(f"joint {joint.name!r} is part of a cycle of mimics")
        seen.add(mimic.source)
        if (inner := joints[mimic.source].mimic) is None:
            break
        mimic = Mimic(inner.source, mimic.multiplier * inner.multiplier, mimic.multiplier * inner.offset + mimic.offset)
    return replace(joint, mimic=mimic)


def parse_urdf(text: str, folder: Path | None) -> Robot:
    root = parse_xml(text)
    require_at_most(len(root.findall("link")), MAX_LINKS, "links")
    parsed: dict[str, dict[str, Any]] = {"link": {}, "joint": {}}
    for element in root:
        if element.tag in parsed:
            name = element.get("name", "")
            with context(f"{element.tag} {name!r}"):
                if name in parsed[element.tag]:
                    raise InputError("it is declared twice")
                parsed[element.tag][name] = _link(element, folder) if element.tag == "link" else _joint(element)
    links, joints = parsed["link"], parsed["joint"]
    if not links:
        raise InputError("it has no links")
    base, ordered = _depth_first(links, joints)
    return Robot(
        root.get("name", "robot"),
        {name: links[name] for name in [base, *(joint.child for joint in ordered)]},
        {joint.name: _with_final_source(joint, joints) for joint in ordered},
        urdf=text,
        folder=folder,
    )
