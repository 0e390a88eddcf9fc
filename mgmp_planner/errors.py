"""MoveIt's error codes, and the one exception family that carries them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from enum import IntEnum


class ErrorCode(IntEnum):
    """The values of moveit_msgs/MoveItErrorCodes."""

    SUCCESS = 1
    FAILURE = 99999
    PLANNING_FAILED = -1
    INVALID_MOTION_PLAN = -2
    MOTION_PLAN_INVALIDATED_BY_ENVIRONMENT_CHANGE = -3
    CONTROL_FAILED = -4
    TIMED_OUT = -6
    PREEMPTED = -7
    START_STATE_IN_COLLISION = -10
    START_STATE_VIOLATES_PATH_CONSTRAINTS = -11
    GOAL_IN_COLLISION = -12
    GOAL_VIOLATES_PATH_CONSTRAINTS = -13
    GOAL_CONSTRAINTS_VIOLATED = -14
    INVALID_GROUP_NAME = -15
    INVALID_GOAL_CONSTRAINTS = -16
    INVALID_ROBOT_STATE = -17
    INVALID_LINK_NAME = -18
    INVALID_OBJECT_NAME = -19
    FRAME_TRANSFORM_FAILURE = -21
    COLLISION_CHECKING_UNAVAILABLE = -22
    ROBOT_STATE_STALE = -23
    SENSOR_INFO_STALE = -24
    COMMUNICATION_FAILURE = -25
    START_STATE_INVALID = -26
    GOAL_STATE_INVALID = -27
    UNRECOGNIZED_GOAL_TYPE = -28
    CRASH = -29
    ABORT = -30
    NO_IK_SOLUTION = -31


class MgmpError(Exception):
    """Base of every error that this package raises on purpose."""

    def __init__(self, message: str, code: ErrorCode = ErrorCode.FAILURE) -> None:
        super().__init__(message)
        self.code = code


class InputError(MgmpError):
    """A robot, scene, request, setting or file cannot be used as given."""


class PlanningError(MgmpError):
    """The input makes sense, but there is no plan for it.

    `contact` names two bodies that touch, if that is why, and `posture` gives the group's joint values where they do.
    """

    def __init__(
        self,
        message: str,
        code: ErrorCode = ErrorCode.PLANNING_FAILED,
        contact: tuple[str, str] | None = None,
        posture: tuple[float, ...] | None = None,
    ) -> None:
        super().__init__(message, code)
        self.contact, self.posture = contact, posture

    def reworded(self, message: str) -> "PlanningError":
        return PlanningError(message, self.code, self.contact, self.posture)


def unknown(what: str, name: object, known: Iterable[str], code: ErrorCode = ErrorCode.FAILURE) -> InputError:
    """The error for a name that is not among `known`: it lists them, or the closest if they are many."""
    names = list(known)
    if len(names) <= 12:
        hint = f"known: {', '.join(names) or 'none'}"
    else:
        hint = f"closest: {', '.join(get_close_matches(str(name)[:200], names[:2000], 3, 0))}"
    return InputError(f"unknown {what} {name!r} ({hint})", code)


@contextmanager
def interruptible() -> Iterator[None]:
    """Ctrl-C during a compiled call can surface as the cause of a SystemError. It is raised as itself."""
    try:
        yield
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            raise cause from None
        raise


@contextmanager
def context(where: str, code: ErrorCode = ErrorCode.FAILURE) -> Iterator[None]:
    """Put `where` in front of any InputError's message, and give it `code` unless it has one of its own."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}", code if error.code == ErrorCode.FAILURE else error.code) from error
