"""Starts the planner node's parts in order, and keeps the robot in step with move_group."""

import gc
import logging
import os
import time
from collections.abc import Iterator

from rclpy.node import Node

from ..errors import InputError
from ..settings import Settings
from ..warm import rehearsal, warm_up
from .controller_list import Controller
from .controllers import Controllers
from .description import Description, Publication, controllers_from_files, from_files
from .diagnostics import ERROR, WARN, Status, publish_diagnostics, status
from .interface import Interface
from .joint_states import JointStates
from .move_group import MoveGroupNode
from .options import Options
from .parameters import Declared, refuse_misspelt
from .planning import Planning, load_planners, offered_planners
from .scene_monitor import SceneMonitor
from .scheduler import Scheduler

UPKEEP_SECONDS = 0.1
RECENT_SECONDS = 5.0  # for which a passing fault stays on /diagnostics
_log = logging.getLogger(__name__)


class Planner:
    def __init__(self, node: Node) -> None:
        self.node, self.options, self.settings = node, Declared(node, Options()), Declared(node, Settings())
        refuse_misspelt(node)
        options = self.options.value
        offered_planners(options)
        self._from_files, self._listed = from_files(options), controllers_from_files(options)
        if not self._from_files and not options.move_group:
            raise InputError("with no move_group to ask, name a robot with the parameter robot, or urdf and srdf")
        self.move_group = MoveGroupNode(node, options.move_group) if options.move_group else None
        self._publication = self.move_group and Publication(node, self.move_group, options, not self._from_files)
        self.joint_states = JointStates(node, options.beside_move_group("joint_states"))
        self.scheduler = Scheduler(options.workers or min(os.cpu_count() or 1, 4), options.queue_size)
        self.controllers = Controllers(node)
        self._use(self._listed or [])
        self.planning: Planning | None = None
        self.interface: Interface | None = None
        self.starting = "loading the kernels"
        publish_diagnostics(node, self._statuses)

    def _use(self, listed: list[Controller]) -> None:
        beside = self.options.value.beside_move_group
        self.controllers.use([controller._replace(action=beside(controller.action)) for controller in listed])

    def run(self) -> None:
        warm_up(rehearsal().scene.robot, ["rrt_connect"])  # needs no robot, so move_group may take its time
        description = self._from_files or self._await_robot()
        self.starting, settings = "loading the planners", self.settings.value
        monitor = SceneMonitor(self.node, self.options.value, self.move_group, description.robot)
        planners = load_planners(description, self.options.value, settings)
        planning = self.planning = Planning(description, planners, monitor, self.joint_states, self.options)
        gc.freeze()  # or each full collection would walk numba's and torch's objects, and hold up replies
        self.interface = Interface(self.node, planning, self.scheduler, self.controllers, self.settings)
        self.starting, arrivals = "", -1
        _log.info("ready to plan for %s", description.robot.name)
        while True:
            if arrivals != (seen := monitor.arrivals) and self._catch_up(planning):
                arrivals = seen
            if settings is not self.settings.value:
                settings = self.settings.value
                planning.planners = load_planners(planning.description, self.options.value, settings)
            time.sleep(UPKEEP_SECONDS)

    def _await_robot(self) -> Description:
        assert self._publication
        while True:
            try:
                return self._publication.described(self._publication.robot())
            except TimeoutError as error:
                if self.starting != (waiting := f"waiting for the robot's description: {error}"):
                    _log.info("%s", waiting)
                self.starting = waiting
                time.sleep(UPKEEP_SECONDS)

    def _catch_up(self, planning: Planning) -> bool:
        """Take the robot and controllers of a move_group that has just appeared. False if it does not answer yet."""
        try:
            if self._publication and not self._from_files:
                if (published := self._publication.robot()) != planning.description.origin:
                    planning.fault = "move_group has restarted with another robot, which is being loaded"
                    description = self._publication.described(published)
                    planning.planners = load_planners(description, self.options.value, self.settings.value)
                    planning.description = description
                    planning.monitor.reset(description.robot)
                planning.fault = ""
            if self._publication and self._listed is None:
                self._use(self._publication.controllers())
        except TimeoutError:
            return False
        except InputError as error:
            _log.error("%s", error)
            self._use(self._listed or [])
            planning.fault = planning.fault and str(error)
        return True

    def _statuses(self) -> Iterator[Status]:
        planning, interface, now = self.planning, self.interface, time.monotonic()
        if not planning or not interface:
            yield status("robot", self.starting, WARN)
            return
        robot = planning.description.robot
        yield status("robot", planning.fault, ERROR, robot.name)
        yield status("scene", planning.monitor.fault, ERROR, f"{len(planning.monitor.last.scene.objects)} objects")
        readings, timeout = self.joint_states.latest(), self.options.value.joint_state_timeout
        heard = [name for name in robot.default_positions if name in readings]
        fault = self.joint_states.fault(readings, heard or robot.default_positions, timeout)
        yield status("joint states", fault, ERROR if heard else WARN)
        absent = ", ".join(entry.name for entry in self.controllers.listed if not self.controllers.is_up(entry))
        yield status(
            "controllers", absent and f"not running: {absent}", WARN, f"{len(self.controllers.listed)} running"
        )
        yield status("execution", interface.execution_fault, WARN, "moving" if interface.execution else "idle")
        crash, when = interface.crash
        faults = [*planning.planners.values(), crash if now < when + RECENT_SECONDS else ""]
        yield status("planners", "; ".join(filter(None, faults)), WARN, ", ".join(planning.planners))
        load = ", ".join(f"{count} {state}" for state, count in self.scheduler.counts.items())
        overloaded = now < self.scheduler.last_refusal + RECENT_SECONDS
        yield status("queue", f"overloaded, and refusing requests; {load}" if overloaded else "", WARN, load)

    def close(self) -> None:
        if self.interface:
            self.interface.close()
