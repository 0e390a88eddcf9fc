"""Watches over one motion: the controllers, the measured state and the scene. It stops the arm if any gives cause."""

import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import ErrorCode, MgmpError, PlanningError
from ..problem.request import Request
from ..scene.scene import Scene
from ..settings import Settings
from ..trajectory.stopping import obstruction, stop_along
from ..trajectory.trajectory import Trajectory
from .calls import wait_until
from .controller_list import Controller
from .controllers import Controllers, Motion
from .joint_states import JointStates
from .options import Options

TICK = 0.005
REACTION = 0.1  # seconds from deciding on a stop to braking
DELIVERY = 0.05  # of which this much must be left after the proof, for the goal to reach the controllers
STALL_SECONDS, SETTLE_SECONDS = 3.0, 2.0
_log = logging.getLogger(__name__)


def offsets(scene: Scene, joints: Sequence[str], differences: Array) -> Array:
    """How far apart positions are, shaped (..., joint). Drivers may wrap a continuous joint."""
    wraps = [scene.robot.joints[name].wraps for name in joints]
    return np.abs(np.where(wraps, (differences + math.pi) % math.tau - math.pi, differences))


def _same_world(a: Scene, b: Scene, moving: Sequence[str]) -> bool:
    """Apart from the joints that move, and from noise in the others."""
    return (
        a.objects is b.objects
        and a.allowed.key == b.allowed.key
        and (a.padding, a.scale) == (b.padding, b.scale)
        and {name: held.key for name, held in a.attached.items()} == {name: h.key for name, h in b.attached.items()}
        and np.array_equal(a.base, b.base)
        and all(abs(value - b.positions[name]) < 1e-3 for name, value in a.positions.items() if name not in moving)
    )


class Supervision:
    """`scene` is the one in which the trajectory was certified. `look` gives the scene now, or raises why it cannot.

    After `run`, `followed` is the motion that the controllers made, or None if there was none or they were halted.
    """

    def __init__(
        self,
        problem: tuple[Scene, Request],
        settings: Settings,
        trajectory: Trajectory,
        look: Callable[[], Scene],
        joint_states: JointStates,
        options: Options,
    ) -> None:
        (self._scene, self._request), self._settings, self._trajectory = problem, settings, trajectory
        self._look, self._joint_states, self._options = look, joint_states, options
        self._seen, self._stopping = self._scene, False
        samples = int(min(max(trajectory.length / (0.2 * options.path_tolerance), 256), 8192))
        self._path = trajectory.at(np.linspace(0.0, trajectory.duration, samples))
        self._spacing = np.abs(np.diff(self._path, axis=0)).max()
        self.furthest, self._advanced = 0, time.monotonic() + trajectory.duration  # by the measured state
        self.sent = False
        self.followed: Trajectory | None = None

    @property
    def rest_of_route(self) -> Array:
        return self._trajectory.positions[self._trajectory.times >= self._share * self._trajectory.duration - 1e-9]

    @property
    def _share(self) -> float:
        return self.furthest / (len(self._path) - 1)

    def run(self, controllers: Controllers, team: tuple[Controller, ...]) -> MgmpError | None:
        """None once the arm rests at the end, or why it rests short of it. Raises if control of it was lost."""
        if reason := self._cause(None):
            return reason
        self._require_start()
        readings = self._joint_states.latest()
        clocks = [r.stamp + round(1e9 * (time.monotonic() - r.arrived)) for r in readings.values() if r.stamp]
        clock = max([controllers.node.get_clock().now().nanoseconds, *clocks])  # a start in the past would be a jump
        motion, self.sent = Motion(controllers, team, self._trajectory, self._measured(), clock), True
        try:
            while not motion.done:
                motion.check()
                self._track()
                if cause := self._cause(motion):
                    reason = reason or cause
                    self._stop(motion)
                time.sleep(TICK)
            motion.check()
        except BaseException:
            motion.halt()
            raise
        self.followed = None if motion.halted else motion.trajectory
        if reason is None:
            self._await_arrival()
        else:
            self._await_rest()
        if reason and motion.halted:
            return PlanningError(f"{reason}; the controllers halted the arm", reason.code)
        return reason

    def _measured(self) -> Mapping[str, float]:
        return {name: reading.position for name, reading in self._joint_states.latest().items()}

    def _offsets(self, states: Array) -> Array:
        joints, measured = self._trajectory.joints, self._measured()
        return offsets(self._scene, joints, states - [measured[name] for name in joints])

    def _require_near(self, errors: Array, tolerance: float, what: str, code: ErrorCode) -> None:
        if errors.max() > tolerance:
            raise PlanningError(f"{self._trajectory.joints[errors.argmax()]} is {errors.max():.3f} from {what}", code)

    def _require_start(self) -> None:
        errors, tolerance = self._offsets(self._path[0]), self._options.start_tolerance
        self._require_near(errors, tolerance, "the start: it moved during planning", ErrorCode.START_STATE_INVALID)

    def _track(self) -> None:
        """By distance from the path and not from the schedule, since a controller may lag or be slowed."""
        errors = self._offsets(self._path)
        nearest, tolerance = int(errors.max(axis=1).argmin()), self._options.path_tolerance + self._spacing / 2
        self._require_near(errors[nearest], tolerance, "the path, so the arm was halted", ErrorCode.CONTROL_FAILED)
        now = time.monotonic()
        if nearest > self.furthest:
            self.furthest, self._advanced = nearest, max(self._advanced, now)
        elif now > self._advanced + max(STALL_SECONDS, self._trajectory.duration / 20):
            message = f"the controllers have not finished, and the arm has stayed {self._share:.0%} of the way along"
            raise PlanningError(message, ErrorCode.CONTROL_FAILED)

    def _cause(self, motion: Motion | None) -> MgmpError | None:
        """A new reason to stop."""
        try:
            scene = self._look()
        except MgmpError as error:
            return None if self._stopping else error
        if _same_world(self._seen, scene, self._trajectory.joints):
            return None
        self._seen, settings = scene, self._settings
        if motion is None:
            return obstruction(scene, self._request, settings, self._trajectory, 0.0)
        settings = replace(settings, clearance=0.0) if self._stopping else settings
        return obstruction(scene, self._request, settings, motion.trajectory, motion.reached)

    def _stop(self, motion: Motion) -> None:
        """Gently if that is free, else at the robot's own limits; failing both, the controllers halt it."""
        self._stopping, touching = True, replace(self._settings, clearance=0.0)
        wait_until(lambda: motion.done or motion.whereabouts(), 2 * REACTION)
        hard = replace(self._request, velocity_scaling=1.0, acceleration_scaling=1.0)
        attempts, reaction = [self._request, hard], REACTION
        while attempts and not motion.done and (whereabouts := motion.whereabouts()) and motion.reached:
            (seconds, origin), request, began = whereabouts, attempts[0], time.monotonic()
            stop = stop_along(self._scene, request, self._settings, motion.trajectory, seconds + reaction)
            if obstruction(self._seen, request, touching, stop, motion.reached):
                del attempts[0]
            elif stop is motion.trajectory:
                return
            elif time.monotonic() - began < reaction - DELIVERY:
                self._request = request
                motion.replace(stop, origin)
                return
            else:  # on a busy machine the join may have passed, and a late one would be a jump
                reaction *= 2
        if not motion.done:
            _log.warning("no stop along the path can be made in time, so the controllers are told to halt")
            motion.halt()

    def _await_arrival(self) -> None:
        end, tolerance = self._path[-1], self._options.goal_tolerance
        wait_until(lambda: self._offsets(end).max() <= tolerance, SETTLE_SECONDS)
        what = "the goal, although its controller reports success"
        self._require_near(self._offsets(end), tolerance, what, ErrorCode.CONTROL_FAILED)

    def _await_rest(self) -> None:
        for _ in range(round(SETTLE_SECONDS / 0.05)):
            measured = self._measured()
            time.sleep(0.05)
            if self._offsets(np.array([measured[name] for name in self._trajectory.joints])).max() < 1e-3:
                break
        self.furthest = int(self._offsets(self._path).max(axis=1).argmin())
