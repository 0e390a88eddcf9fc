"""Draws a session as the panel asks. It never changes the problem."""

import numpy as np
from viser import ViserServer

from ..arrays import Array
from ..surfaces import robot_parts
from .bodies import Figure, World
from .overlays import Overlays, iteration_caption
from .panel import Panel, say
from .session import Session

GHOST, PAUSE = 0.35, 0.5  # the opacity of the robot at its goal; seconds of rest before the motion plays again


class Display:
    def __init__(self, server: ViserServer, panel: Panel, session: Session) -> None:
        self._server, self._panel, self._session, self._clock = server, panel, session, 0.0
        self._parts, self._ghost_group = robot_parts(session.scene), ""
        self.robot, self.ghost = Figure(server.scene, "/robot", self._parts), Figure(server.scene, "/ghost", [])
        self.world, self.overlays = World(server.scene), Overlays(server.scene)
        self._aimed, self._slider = False, 0.0
        # Shadows and reflections are slow without a graphics card, which a robot's computer seldom has.
        server.scene.configure_default_lights(cast_shadow=False)
        server.scene.configure_environment_map(None)
        server.scene.add_light_hemisphere("/sky", ground_color=(150, 150, 150), intensity=1.6, position=(0, 0, 1))

    def _aim_camera(self) -> None:
        """For pages that open from now on. The first plan has the last word."""
        (episode, response), camera = self._session.outcome, self._server.initial_camera
        states = episode.sampled(8)[1] if episode.trajectory else episode.space.current
        middle = (episode.traces(states).reshape(-1, 3).mean(axis=0) + episode.scene.base[:3, 3]) / 2
        camera.look_at, camera.fov = middle, np.radians(50)
        camera.position = middle + 2 * episode.space.arm.reach * episode.view_direction()
        self._aimed = response is not None or episode.trajectory is not None

    def _pose(self, figure: Figure, state: Array) -> None:
        episode = self._session.outcome.episode
        with self._server.atomic():
            figure.pose(episode.scene, dict(zip(episode.space.joints, state, strict=True)))

    def show_outcome(self) -> None:
        (episode, response), panel = self._session.outcome, self._panel
        if not self._aimed:
            self._aim_camera()
        say(panel.status, episode.caption, alarming=response is not None and not response)
        for drawn in (self.robot, self.world):
            drawn.highlight(() if response is None else response.contact or ())
        panel.time.disabled = episode.trajectory is None
        if episode.trajectory:
            share, panel.time.max = panel.time.value / panel.time.max, int(100 * episode.trajectory.duration + 1) / 100
            self._clock = self._clock if panel.playing.value else share * panel.time.max
        self._show_ghost()
        self._show_posture()
        self.overlays.show_motion(episode)
        panel.iteration.disabled, panel.iteration.max = len(episode.progress) < 2, max(len(episode.progress) - 1, 1)
        panel.iteration.value = max(len(episode.progress) - 1, 0)
        self.show_iteration()

    def _show_ghost(self) -> None:
        episode = self._session.outcome.episode
        if episode.group != self._ghost_group:
            self.ghost.root.remove()
            moving = [part for part in self._parts if episode.space.arm.chain.links[part.link][0]]
            self.ghost, self._ghost_group = Figure(self._server.scene, "/ghost", moving, GHOST), episode.group
        self.ghost.root.visible = episode.trajectory is not None
        if episode.trajectory:
            self._pose(self.ghost, episode.trajectory.positions[-1])

    def _show_posture(self) -> None:
        episode, last = self._session.outcome.episode, self._session.outcome.last_state
        if episode.trajectory:
            self._panel.time.value = self._slider = round(min(self._clock, self._panel.time.max), 2)
            self._pose(self.robot, episode.trajectory.at(self._clock))
        else:
            self._pose(self.robot, episode.space.current if last is None else last)

    def scrub(self) -> None:
        self._clock, self._panel.playing.value = self._panel.time.value, False
        self._show_posture()

    def play(self, seconds: float) -> None:
        if self._panel.playing.value and self._panel.time.value != self._slider:  # moved before its event has come
            self.scrub()
        elif self._panel.playing.value and (trajectory := self._session.outcome.episode.trajectory):
            self._clock = (self._clock + seconds) % (trajectory.duration + PAUSE)
            self._show_posture()

    def show_objects(self) -> None:
        self.world.show(self._session.scene.objects)
        self.show_slice()

    def show_iteration(self) -> None:
        episode, panel = self._session.outcome.episode, self._panel
        if panel.search.value and episode.progress:
            index = min(int(panel.iteration.value), len(episode.progress) - 1)
            self.overlays.show_iteration(episode, index)
            say(panel.iteration_line, iteration_caption(episode, index))
        else:
            self.overlays.hide("routes", "redrawn")
            say(panel.iteration_line, "" if episode.progress else "this plan has no iterations to show")

    def turn_slice(self) -> None:
        """To the axis that is chosen, through the hand's last position."""
        outcome, offset, axis = self._session.outcome, self._panel.offset, "xyz".find(self._panel.slice.value)
        if axis >= 0:
            space, base = outcome.episode.space, float(self._session.scene.base[axis, 3])
            hand = outcome.episode.traces(space.current if outcome.last_state is None else outcome.last_state)[0]
            offset.min, offset.max = round(base - float(space.arm.reach), 2), round(base + float(space.arm.reach), 2)
            offset.value = round(float(hand[axis]), 2)
        offset.visible = axis >= 0
        self.show_slice()

    def show_slice(self) -> None:
        scene, panel = self._session.scene, self._panel
        if (axis := "xyz".find(panel.slice.value)) < 0:
            self.overlays.hide("slice")
            return
        centre = np.where(np.arange(3) == axis, panel.offset.value, scene.base[:3, 3])
        self.overlays.show_slice(scene, centre, 2 * self._session.outcome.episode.space.arm.reach, panel.slice.value)
