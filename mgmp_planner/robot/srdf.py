"""An SRDF's groups, named states, virtual joint and allowed contacts."""

import logging
from dataclasses import replace
from xml.etree.ElementTree import Element

from ..bounds import MAX_NESTING, require_at_most
from ..errors import InputError, context, unknown
from ..values import number
from .allowed import AllowedContacts, pair
from .model import Group, Robot, VirtualJoint
from .xml_files import parse_xml

_VIRTUAL_KINDS = ("fixed", "planar", "floating")
_log = logging.getLogger(__name__)


def _attribute(element: Element, name: str) -> str:
    if (value := element.get(name)) is None:
        raise InputError(f"<{element.tag}> lacks the attribute {name!r}")
    return value.strip()


def _lineage(robot: Robot, link: str) -> list[str]:
    """The joints from a link up to the root."""
    return [joint.name for joint in reversed(robot.joints_above(link))]


def _members(
    robot: Robot, groups: dict[str, Element], name: str, known: dict[str, set[str]], within: tuple[str, ...] = ()
) -> set[str]:
    """All of a group's joints, fixed ones too."""
    if name in known:
        return known[name]
    require_at_most(len(within), MAX_NESTING, "levels of subgroups")
    if name in within:
        raise InputError(f"group {name!r} contains itself")
    if name not in groups:
        raise unknown("subgroup", name, groups)
    members: set[str] = set()
    for part in groups[name]:
        if part.tag == "chain":
            tip, base = (_lineage(robot, _attribute(part, end)) for end in ("tip_link", "base_link"))
            shared = [joint for joint in tip if joint in base]
            members |= set(tip) ^ set(base)
            if shared != base:  # as in MoveIt, a chain across a fork takes in the fork's own joint
                members.update(shared[:1])
        elif part.tag == "group":
            members |= _members(robot, groups, _attribute(part, "name"), known, (*within, name))
        elif part.tag in ("joint", "link"):
            member = _attribute(part, "name")
            if part.tag == "link" and member in robot.links:
                members.update(_lineage(robot, member)[:1])
            elif part.tag == "joint" and member in robot.joints:
                members.add(member)
            elif not (robot.virtual_joint and member == robot.virtual_joint.name):
                _log.warning("group %r lists the %s %r, which the URDF lacks", name, part.tag, member)  # as MoveIt does
    return known.setdefault(name, members)


def _tips(robot: Robot, members: set[str], end_effectors: list[str]) -> tuple[str, ...]:
    """The end effectors' links that the group moves itself, or else the ends of its branches."""
    moving = {name for name in members if robot.joints[name].moves}
    links = [joint.child for name, joint in robot.joints.items() if name in members]
    chosen = [link for link in end_effectors if link in links] or links
    lineages = {link: _lineage(robot, link) for link in chosen}
    inner = {robot.joints[name].child for lineage in lineages.values() for name in lineage[1:]}
    return tuple(link for link, lineage in lineages.items() if link not in inner and moving.intersection(lineage))


def _group(robot: Robot, root: Element, name: str, members: set[str]) -> Group:
    states = {
        _attribute(state, "name"): {
            _attribute(joint, "name"): number(_attribute(joint, "value"), f"a value of state {state.get('name')!r}")
            for joint in state.findall("joint")
            if _attribute(joint, "name") in robot.default_positions
        }
        for state in root.findall("group_state")
        if state.get("group") == name
    }
    tips = _tips(robot, members, [_attribute(element, "parent_link") for element in root.findall("end_effector")])
    return Group(name, tuple(joint for joint in robot.default_positions if joint in members), tips, states)


def with_srdf(robot: Robot, text: str) -> Robot:
    root = parse_xml(text)
    for element in root.findall("virtual_joint"):
        if _attribute(element, "child_link") == robot.root:
            name, kind, frame = (_attribute(element, key) for key in ("name", "type", "parent_frame"))
            if kind.lower() not in _VIRTUAL_KINDS:
                raise unknown(f"type of the virtual joint {name!r}:", kind, _VIRTUAL_KINDS)
            if frame and not robot.virtual_joint:
                robot = replace(robot, virtual_joint=VirtualJoint(name, kind.lower(), frame.lstrip("/")))
    elements: dict[str, Element] = {}
    for element in root.findall("group"):
        elements.setdefault(_attribute(element, "name"), element)  # as in MoveIt, the first of a name counts
    groups: dict[str, Group] = {}
    known: dict[str, set[str]] = {}
    for name in elements:
        with context(f"group {name!r}"):
            groups[name] = _group(robot, root, name, _members(robot, elements, name, known))
    entries = {
        pair(_attribute(element, "link1"), _attribute(element, "link2")): allowed
        for tag, allowed in (("enable_collisions", False), ("disable_collisions", True))
        for element in root.findall(tag)
    }
    entries = {names: allowed for names, allowed in entries.items() if robot.links.keys() >= set(names)}
    defaults = {_attribute(element, "link"): True for element in root.findall("disable_default_collisions")}
    return replace(robot, groups=groups, allowed=AllowedContacts(entries, defaults))
