"""The SRDF that is assumed for a URDF that comes without one."""

import itertools
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from ..storage import Arrays, cached_arrays, digest
from .allowed import Pair, pair
from .assumed_groups import assumed_groups
from .link_pairs import LinkPair, moving_pairs
from .model import Group, Robot

SURVEY_VERSION = 2  # raise it when the rules change, so that stored results are made again
ALWAYS, MOSTLY, NEIGHBOURS = 0.95, 0.5, 3  # two shares of postures, and the most joints between neighbours
REASONS = {
    "Rigid": "are fixed to each other",
    "Adjacent": "meet at a joint",
    "Always": "touch in most postures",
    "Default": "touch at rest whatever the arms do",
    "Never": "are proved never to touch",
}


def _reason(links: LinkPair, arm_joints: set[str]) -> str:
    neighbours = len(links.between) <= NEIGHBOURS
    if neighbours and links.adjacent:
        return "Adjacent"
    if (share := links.share_touching()) >= (MOSTLY if neighbours else ALWAYS):
        return "Always"
    if links.touches_by_default:
        return "Default" if links.share_touching(arm_joints) >= ALWAYS else ""
    return "Never" if not share and arm_joints.intersection(links.variables) and links.proved_apart() else ""


def rigid_pairs(robot: Robot) -> list[Pair]:
    moving = set(moving_pairs(robot))
    return [links for links in itertools.starmap(pair, itertools.combinations(robot.solids, 2)) if links not in moving]


def needless_pairs(robot: Robot) -> dict[Pair, str]:
    """The pairs of links that need no checking, each with its key in REASONS.

    A pair that merely did not touch in any sample stays checked: a rare contact is still a contact.
    """
    moving = list(moving_pairs(robot))
    arm_joints = {joint for group in assumed_groups(robot, with_torso=False) for joint in group.joints}

    def survey() -> Arrays:
        return {"reasons": np.array([_reason(LinkPair(robot, links), arm_joints) for links in moving], str)}

    key = digest(SURVEY_VERSION, robot.urdf, [solid.key for solid in robot.solids.values()])
    reasons = dict.fromkeys(rigid_pairs(robot), "Rigid")
    reasons.update(zip(moving, cached_arrays("link_pairs", key, survey)["reasons"].tolist(), strict=True))
    return {links: reason for links, reason in reasons.items() if reason}


def _add_group(root: Element, robot: Robot, group: Group) -> None:
    element = SubElement(root, "group", name=group.name)
    for tip in group.tips:
        first = next(joint for joint in robot.joints_above(tip) if joint.name in group.joints)
        SubElement(element, "chain", base_link=first.parent, tip_link=tip)


def srdf_text(robot: Robot, groups: Iterable[Group], pairs: dict[Pair, str]) -> str:
    root = Element("robot", name=robot.name)
    for group in groups:
        _add_group(root, robot, group)
    for (first, second), reason in pairs.items():
        SubElement(root, "disable_collisions", link1=first, link2=second, reason=reason)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def assumed_srdf(robot: Robot) -> str:
    return srdf_text(robot, assumed_groups(robot), needless_pairs(robot))
