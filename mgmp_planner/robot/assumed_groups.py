"""Works out a robot's arms from its joints, for when no SRDF names them."""

import re

from .model import Group, Joint, Robot

LEAST_ARM_JOINTS = 3
_HAND_JOINT = re.compile(r"finger|gripper|jaw|knuckle", re.IGNORECASE)
_TOOL_WORDS = ("tcp", "grasp", "tool0", "end_?effector", "(^|_)eef?($|_)", "tool", "flange", "gripper$", "hand$")


def carriers(robot: Robot) -> dict[str, str]:
    """For each link, the nearest moving joint above it, or "". Links with the same one are a rigid body."""
    found = {robot.root: ""}
    for name, joint in robot.joints.items():
        found[joint.child] = name if joint.moves else found[joint.parent]
    return found


def _runs(robot: Robot) -> list[list[Joint]]:
    """Moving joints in series, split where the robot branches. A run's trailing gripper joints are left out."""
    carrier, moving = carriers(robot), [joint for joint in robot.joints.values() if joint.moves]
    parents = [carrier[joint.parent] for joint in moving]
    runs: list[list[Joint]] = []
    for joint, parent in zip(moving, parents, strict=True):
        if parent and parents.count(parent) == 1:
            runs[-1].append(joint)  # joints are depth first
        else:
            runs.append([joint])
    for run in runs:
        while run and _HAND_JOINT.search(run[-1].name):
            run.pop()
    return [run for run in runs if any(joint.mimic is None for joint in run)]


def _tip(robot: Robot, last: Joint) -> str:
    """Of the links that the last joint carries rigidly, the one whose name is most like a tool's."""
    links = [link for link, carrier in carriers(robot).items() if carrier == last.name]
    named = (link for word in _TOOL_WORDS for link in links if re.search(word, link, re.IGNORECASE))
    return next(named, last.child)


def _name(run: list[Joint], tip: str, taken: list[Group]) -> str:
    """From the words that the joints' names share, as in left_arm or head."""
    first, *others = (re.split(r"[_/ ]", joint.name) for joint in run)
    shared = [word for word in first if all(word in other for other in others)]
    name = "_".join(word for word in shared if word and word.lower() not in ("joint", "j"))
    name = name if "arm" in name or "leg" in name or "torso" in name else f"{name}_arm"
    return f"{tip}_arm" if name == "_arm" or any(group.name == name for group in taken) else name


def _group(name: str, joints: list[Joint], tips: tuple[str, ...]) -> Group:
    return Group(name, tuple(joint.name for joint in joints if joint.moves and joint.mimic is None), tips)


def assumed_groups(robot: Robot, with_torso: bool = True) -> list[Group]:
    """A group for each arm; another with the joints that carry it, if any; and one for a pair of arms."""
    runs = _runs(robot)
    above = [[joint for joint in robot.joints_above(run[0].parent) if joint.moves] for run in runs]
    least = min(LEAST_ARM_JOINTS, max(map(len, runs), default=0))
    arms = [
        (run, trunk)
        for run, trunk in zip(runs, above, strict=True)
        if len(run) >= least and not any(other[-1] in trunk and len(other) >= len(run) for other in runs)  # a finger
    ]
    groups: list[Group] = []
    for run, trunk in arms:
        tip = _tip(robot, run[-1])
        name = "arm" if len(arms) == 1 else _name(run, tip, groups)
        groups.append(_group(name, run, (tip,)))
        if trunk and with_torso:
            groups.append(_group(f"{name}_with_torso", trunk + run, (tip,)))
    if len(arms) == 2 and arms[0][1] == arms[1][1]:
        groups.append(_group("both_arms", arms[0][0] + arms[1][0], tuple(_tip(robot, run[-1]) for run, _ in arms)))
    return groups
