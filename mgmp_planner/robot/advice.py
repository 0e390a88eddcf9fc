"""What is worth mending in a robot's description."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..errors import InputError
from ..problem.space import Space
from ..scene.scene import Scene
from .assumed import MOSTLY, NEIGHBOURS
from .assumed_groups import assumed_groups, carriers
from .link_pairs import LinkPair, moving_pairs
from .model import DEFAULT_ACCELERATION, Group, Robot
from .xml_files import parse_xml

GRAZING = 0.002  # metres; a pair that stays this close needs exact geometry at every step
LARGEST_LINK, MOST_TRIANGLES = 20.0, 20_000


def _listed(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _limits(robot: Robot) -> Iterator[str]:
    planned = {name: robot.joints[name] for group in robot.groups.values() for name in group.joints}
    if names := [name for name, joint in planned.items() if "acceleration" not in joint.sources]:
        yield (
            f"No acceleration limit for {_listed(names)}, so {DEFAULT_ACCELERATION:g} is used and motions may be slow. "
            "Give max_acceleration in a joint_limits.yaml."
        )
    if names := [name for name, joint in planned.items() if "velocity" not in joint.sources]:
        yield f"No velocity limit for {_listed(names)}. Give one in the URDF or a joint_limits.yaml."
    if names := [name for name, joint in planned.items() if joint.lower == joint.upper]:
        yield f"The limits of {_listed(names)} leave no room to move."
    if names := [name for name, joint in robot.joints.items() if joint.kind in ("planar", "floating")]:
        yield f"Planar and floating joints are held still: {_listed(names)}. Use prismatic and revolute ones to plan."


def _geometry(robot: Robot) -> Iterator[str]:
    seen = [link.get("name", "") for link in parse_xml(robot.urdf).findall("link") if link.find("visual") is not None]
    carrier, arms = carriers(robot), {joint for group in assumed_groups(robot) for joint in group.joints}
    if names := [name for name in seen if not robot.links[name] and carrier[name] in ("", *arms)]:
        yield f"Visible links with no <collision> are never checked: {_listed(names)}."
    elif not robot.solids:
        yield "No link has a <collision>, so nothing is ever checked."
    if names := [
        name for name, solid in robot.solids.items() if np.ptp(solid.spheres[:, :3], axis=0).max() > LARGEST_LINK
    ]:
        yield f'Over {LARGEST_LINK:g} m long: {_listed(names)}. A mesh in millimetres needs scale="0.001 0.001 0.001".'
    triangles = {name: sum(len(getattr(s, "faces", ())) for s, _ in shapes) for name, shapes in robot.links.items()}
    if names := [name for name, count in triangles.items() if count > MOST_TRIANGLES]:
        yield f"Over {MOST_TRIANGLES:,} collision triangles each: {_listed(names)}. Coarser meshes plan faster."


def _disabling(first: str, second: str) -> str:
    return f'<disable_collisions link1="{first}" link2="{second}"/>'


def _neighbours(robot: Robot) -> Iterator[str]:
    planned = {name for group in robot.groups.values() if group.tips for name in group.joints}
    for first, second in moving_pairs(robot):
        if robot.allowed.allows(first, second):
            continue
        links = LinkPair(robot, (first, second))
        if len(links.between) > NEIGHBOURS or planned.isdisjoint(links.variables):
            continue
        if (share := links.share_touching()) >= MOSTLY:
            yield (
                f"{first} and {second} touch in {share:.0%} of postures. "
                f"If only their models do, add {_disabling(first, second)}."
            )
        elif links.usual_distance() < GRAZING:
            yield (
                f"{first} and {second} stay within {1000 * GRAZING:g} mm, which slows every plan. "
                f"If they cannot touch, add {_disabling(first, second)}."
            )


def _postures(robot: Robot, group: Group) -> Iterator[str]:
    try:
        space = Space(Scene(robot), group.name)
    except InputError as error:
        yield f"Group {group.name} cannot be planned: {error}."
        return
    carrier, at_zero = carriers(robot), [contact[:2] for contact in space.contacts(space.current)]
    for first, second in at_zero[:4] if len(group.tips) == 1 or len(group.joints) > 2 else ():
        if carrier[first] == carrier[second]:
            yield (
                f"{first} and {second} are fixed to each other and touch, so no plan can succeed. "
                f"Add {_disabling(first, second)}."
            )
        else:
            yield (
                f"{first} touches {second} with the joints at zero. Give plans a start; "
                f"or, if only their models touch, add {_disabling(first, second)}."
            )
    for name, state in group.states.items():
        q = np.array([state.get(joint, now) for joint, now in zip(space.joints, space.current, strict=True)])
        if (excess := np.maximum(space.arm.lower - q, q - space.arm.upper)).max() > 1e-4:
            yield f"The named pose {name} puts {space.joints[excess.argmax()]} outside its limits."
        elif contacts := [contact for contact in space.contacts(q) if contact[:2] not in at_zero]:
            yield f"In the named pose {name}, {contacts[0].first} touches {contacts[0].second}."


def advice(robot: Robot) -> list[str]:
    """Sentences that each name a fault and its cure, the gravest first."""
    groups = [group for group in robot.groups.values() if group.joints]
    found = [] if groups else ["No joint moves, so there is nothing to plan."]
    found += [sentence for group in groups for sentence in _postures(robot, group)]
    return list(dict.fromkeys([*found, *_geometry(robot), *_neighbours(robot), *_limits(robot)]))
