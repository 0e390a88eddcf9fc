"""Joins the page to a session. Viser's threads only queue work, and the thread that calls `run` does all of it."""

import itertools
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
from viser import SceneClickEvent

from ..episode import Episode
from ..errors import MgmpError
from ..geometry.shapes import Box
from ..problem.request import Request, joint_goal
from ..scene.scene import Scene
from ..settings import Settings
from .display import Display
from .handles import GoalHandles, ObjectHandle, object_on_ray
from .panel import NOTHING, Panel, offer, say
from .server import PrivateServer
from .session import Session

FRAME, SLOW = 1 / 40, 0.4  # seconds between redraws, and before the page says that it is planning
Action = Callable[[], None]


class Viewer:
    """Serves the page from the moment it is made. With `loaded`, it shows that motion until something is edited."""

    def __init__(
        self,
        scene: Scene,
        request: Request,
        settings: Settings | None = None,
        host: str = "127.0.0.1",
        port: int = 8080,
        save_to: Path = Path("out"),
        loaded: Episode | None = None,
    ) -> None:
        self.session, self.save_to = Session(scene, request, settings or Settings(), loaded), save_to
        self._queue, self._shown_at = SimpleQueue[Action](), time.monotonic()
        self._dragged = self._closed = False
        self.server = PrivateServer(host, port, scene.robot.name)
        self.panel = Panel(self.server.gui, scene.robot, request, self.session.settings.seed)
        self.display = Display(self.server, self.panel, self.session)
        self.goals = GoalHandles(self.server.scene, partial(self._queue.put, self.goal_dragged))
        self.mover = ObjectHandle(self.server.scene, partial(self._queue.put, self.object_dragged))
        self._listen()
        self._show_group()
        self._show_objects(NOTHING)
        self._show_outcome()

    def _listen(self) -> None:
        panel, session, display = self.panel, self.session, self.display
        actions: list[tuple[Any, Action]] = [
            (panel.planner, lambda: session.change(planner=panel.planner.value)),
            (panel.attempts, lambda: session.change(attempts=int(panel.attempts.value))),
            (panel.seed, lambda: session.change(settings=session.settings.changed({"seed": int(panel.seed.value)}))),
            (panel.group, self._group_chosen),
            (panel.named_goal, self._goal_named),
            (panel.oriented, self.goal_dragged),
            (panel.advance, self._advance),
            (panel.time, display.scrub),
            (panel.selected, lambda: self.select(panel.selected.value)),
            (panel.edit, lambda: self.remove_object() if panel.edit.value == "Remove" else self.add_box()),
            (panel.search, display.show_iteration),
            (panel.iteration, display.show_iteration),
            (panel.spheres, lambda: display.robot.show_spheres(session.scene, panel.spheres.value)),
            (panel.slice, display.turn_slice),
            (panel.offset, display.show_slice),
            (panel.save, self.save),
        ]
        for control, action in actions:
            listen = getattr(control, "on_click", None) or control.on_update
            listen(lambda event, action=action: self._queue.put(action) if event.client else None)  # by a user
        self.server.scene.on_click()(lambda click: self._queue.put(partial(self._clicked, click)))

    def run(self) -> None:
        """Until `close` or Ctrl-C."""
        try:
            while not self._closed:
                self.step()
        finally:
            self.session.close()
            self.server.stop()

    def close(self) -> None:
        """Makes `run` return. Call it from any thread."""
        self._closed = True

    def step(self) -> None:
        """Wait a frame's time for the user, then act, plan and draw."""
        began, actions = time.monotonic(), []
        with suppress(Empty):
            actions.append(self._queue.get(timeout=0.005 if self.session.busy else FRAME))
            while True:
                actions.append(self._queue.get_nowait())
        for action in [*(action for action, _ in itertools.groupby(actions)), self._follow_session]:
            try:
                action()
            except MgmpError as error:
                say(self.panel.status, str(error), alarming=True)
        self.display.play(time.monotonic() - began)

    def _follow_session(self) -> None:
        if not self.session.busy:
            self._shown_at = time.monotonic()
        elif self.session.poll():
            self._show_outcome()
        elif time.monotonic() > self._shown_at + SLOW:
            say(self.panel.status, f"planning with {self.session.request.planner} ...")

    def _show_outcome(self) -> None:
        self._shown_at = time.monotonic()
        self.display.show_outcome()
        episode, end = self.session.outcome.episode, self.session.outcome.last_state
        if end is not None and not self._dragged and episode.group == self.session.request.group:
            self.goals.put(episode, end)

    def _show_group(self) -> None:
        episode = Episode(self.session.scene, self.session.request.group)
        self._dragged, self.panel.oriented.value = False, episode.space.dof >= 6 * len(episode.hands)
        self.goals.put(episode, episode.space.current)
        offer(self.panel.named_goal, episode.space.arm.group.states)

    def _show_objects(self, selected: str) -> None:
        self.display.show_objects()
        offer(self.panel.selected, self.session.scene.objects)
        self.select(selected)

    def goal_dragged(self) -> None:
        self._dragged, self.panel.named_goal.value = True, NOTHING
        self.session.change(goal=self.goals.goal(self.panel.oriented.value), alternatives=())

    def _goal_named(self) -> None:
        if state := self.session.scene.robot.groups[self.session.request.group].states.get(self.panel.named_goal.value):
            self._dragged = False
            self.session.change(goal=joint_goal(state), alternatives=())

    def _advance(self) -> None:
        self._dragged, self.panel.named_goal.value = False, NOTHING
        self.session.advance()

    def _group_chosen(self) -> None:
        self.session.stay(self.panel.group.value)
        self._show_group()

    def _clicked(self, click: SceneClickEvent) -> None:
        self.select(object_on_ray(self.session.scene, click.ray_origin, click.ray_direction) or NOTHING)

    def select(self, name: str) -> None:
        body = self.session.scene.objects.get(name)
        self.panel.selected.value = name if body else NOTHING
        self.mover.put(body)

    def object_dragged(self) -> None:
        if (name := self.panel.selected.value) in self.session.scene.objects:
            self.session.change(self.session.scene.with_object_moved(name, self.mover.pose))
            self.display.show_objects()

    def add_box(self) -> None:
        """Beyond the hand, on the side away from the base, so that it seldom lands on the robot."""
        scene, hand = self.session.scene, next(iter(self.goals.of_hand.values())).position
        name = next(name for n in itertools.count(1) if (name := f"box {n}") not in {*scene.objects, *scene.attached})
        outward = hand - scene.base[:3, 3]
        where = hand + 0.35 * outward / max(float(np.linalg.norm(outward)), 1e-9)
        self.session.change(scene.with_object(name, Box(0.2, 0.2, 0.2), where))
        self._show_objects(name)

    def remove_object(self) -> None:
        if (name := self.panel.selected.value) in self.session.scene.objects:
            self.session.change(self.session.scene.without_object(name))
            self._show_objects(NOTHING)

    def save(self) -> None:
        folder, whole = self.session.save(self.save_to)
        say(self.panel.saved_line, f"saved in {folder.resolve()}{'' if whole else ', with no trajectory'}")
