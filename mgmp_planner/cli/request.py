"""Turns the words of --start, --goal and --pose into a MotionPlanRequest, laid over a request file's."""

import argparse
import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..errors import ErrorCode, InputError, context, unknown

if TYPE_CHECKING:
    from ..problem.request import Goal
    from ..robot.model import Group, Robot

_SEPARATORS = re.compile(r"[\s,\[\]]+")


def _value(word: str) -> float:
    from ..values import number

    return math.radians(number(word[:-3], "an angle")) if word.endswith("deg") else number(word, "each value")


def _is_numeric(word: str) -> bool:
    return re.fullmatch(r"([-+.,\d\s\[\]]|(?<=[\d.])([eE]|deg))*", word) is not None


def _values(words: Sequence[str]) -> list[float]:
    return [_value(part) for word in words for part in _SEPARATORS.split(word) if part]


def _state(robot: "Robot", group: "Group", words: Sequence[str], of_any_group: bool) -> dict[str, float]:
    """Later words override earlier ones, as in `home lbr_A1=0.5`."""
    others = [other.states for other in robot.groups.values() if of_any_group]
    named = {name: state for states in (*others, group.states) for name, state in states.items()}
    positions: dict[str, float] = {}
    if values := _values([word for word in words if word not in named and _is_numeric(word)]):
        if len(values) != len(group.joints):
            raise InputError(f"{len(values)} values for the {len(group.joints)} joints {', '.join(group.joints)}")
        positions.update(zip(group.joints, values, strict=True))
    for word in words:
        if word in named:
            positions.update(named[word])
        elif "=" in word:
            joint, _, value = word.rstrip(",").rpartition("=")
            positions[robot.joint(joint.removesuffix(":")).name] = _value(value)
        elif not _is_numeric(word):
            raise unknown(f"named pose of group {group.name!r}:", word, named)
    return positions


def _hand_goals(group: "Group", poses: Sequence[Sequence[str]], frame: str) -> "Goal":
    from ..geometry.poses import pose, pose_from_rpy
    from ..problem.request import pose_goal, position_goal

    goal: Goal = ()
    for words in poses:
        if not _is_numeric(words[0]):
            link, values = words[0], _values(words[1:])
        elif len(group.tips) == 1:
            link, values = group.tips[0], _values(words)
        else:
            raise InputError(f"begin with a link; the hands of {group.name!r} are: {', '.join(group.tips) or 'none'}")
        position, turn = values[:3], values[3:]
        if len(values) not in (3, 6, 7):
            raise InputError(
                f"it takes 3 numbers (a position), 6 (and angles) or 7 (and a quaternion), not {len(values)}"
            )
        if len(turn) == 4 and abs(math.hypot(*turn) - 1) > 0.05:
            raise InputError(f"{turn} is not a unit quaternion")
        if turn:
            goal += pose_goal(link, (pose if len(turn) == 4 else pose_from_rpy)(position, turn), frame)
        else:
            goal += position_goal(link, position, frame)
    return goal


def _implied_group(robot: "Robot", arguments: argparse.Namespace) -> "Group":
    """The group that the goal's names single out. Of nested groups that all have those names, the innermost."""
    groups = [group for group in robot.groups.values() if group.joints]
    words = arguments.goal or []
    tests = [lambda g, w=word: w in g.states for word in words]
    tests += [lambda g, w=word: w.rpartition("=")[0] in g.joints for word in words]
    tests += [lambda g, w=pose[0]: w in g.tips for pose in arguments.pose or ()]
    if tests := [test for test in tests if any(map(test, groups))]:
        fitting = [group for group in groups if all(test(group) for test in tests)]
        innermost = [a for a in fitting if not any(set(b.joints) < set(a.joints) for b in fitting)]
        groups = innermost if len({group.joints for group in innermost}) == 1 else fitting or groups
    elif count := len(_values([word for word in words if _is_numeric(word)])):
        groups = [group for group in groups if len(group.joints) == count] or groups
    elif arguments.pose:
        groups = [group for group in groups if len(group.joints) > 2] or groups
    if len({group.joints for group in groups}) != 1:
        names = ", ".join(group.name for group in groups) or "none"
        raise InputError(f"choose a group with --group (possible: {names})", ErrorCode.INVALID_GROUP_NAME)
    return groups[0]


def _with_start(state: Any, positions: dict[str, float]) -> dict[str, Any]:
    from ..messages.state import read_joint_state

    if not isinstance(state := state or {}, dict):
        raise InputError("start_state must be a mapping")
    given, speeds = read_joint_state(state.get("joint_state"))
    merged = given | positions
    velocity = [0.0 if name in positions else speeds.get(name, 0.0) for name in merged]
    joint_state = {"name": list(merged), "position": list(merged.values()), "velocity": velocity}
    return state | {"joint_state": joint_state} | ({} if given else {"is_diff": True})


def request_from(robot: "Robot", arguments: argparse.Namespace) -> dict[str, Any]:
    """A MotionPlanRequest message. It has no goal if neither the file nor a flag gives one."""
    from ..files import read_mapping
    from ..messages.problem import constraints_message
    from ..problem.request import Request, joint_goal
    from ..values import text

    message: dict[str, Any] = {"allowed_planning_time": Request.time}
    if arguments.request:
        message = read_mapping(arguments.request)
    name = arguments.group or text(message.get("group_name") or "", "group_name")
    group = robot.group(name) if name else _implied_group(robot, arguments)
    message["group_name"] = group.name
    if arguments.start:
        with context("--start"):
            message["start_state"] = _with_start(
                message.get("start_state"), _state(robot, group, arguments.start, True)
            )
    if arguments.frame and not arguments.pose:
        raise InputError("--frame applies to --pose, which is missing")
    with context("--goal", ErrorCode.INVALID_GOAL_CONSTRAINTS):
        goal = joint_goal(_state(robot, group, arguments.goal or (), False))
    with context("--pose", ErrorCode.INVALID_GOAL_CONSTRAINTS):
        goal += _hand_goals(group, arguments.pose or (), arguments.frame or "")
    if arguments.goal or arguments.pose:
        message["goal_constraints"] = [constraints_message(goal)]
    if (attempts := getattr(arguments, "attempts", None)) is not None:
        if attempts < 1:
            raise InputError(f"--attempts must be at least 1, not {attempts}")
        message["num_planning_attempts"] = attempts
    for what in ("velocity", "acceleration"):
        if (factor := getattr(arguments, f"{what}_scaling")) is not None:
            if not 0 < factor <= 1:  # in a message that would mean full speed
                raise InputError(f"--{what}-scaling must be above 0 and at most 1, not {factor}")
            message[f"max_{what}_scaling_factor"] = factor
    return message
