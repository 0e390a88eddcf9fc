"""The handles that drag each hand's goal and the selected object. `moved` is called on one of viser's threads."""

from collections.abc import Callable, Sequence

import numpy as np
from viser import SceneApi, TransformControlsHandle

from ..arrays import Array
from ..episode import Episode
from ..geometry.poses import IDENTITY, inverse, pose
from ..problem.request import Goal, pose_goal, position_goal
from ..scene.objects import SceneObject
from ..scene.scene import Scene
from ..surfaces import OBSTACLE, surface
from .poses import place, pose_of

SIZE = 85  # pixels
RAY_STEPS, NEAR_ENOUGH, TOO_FAR = 500, 0.002, 1000.0


def object_on_ray(scene: Scene, origin: Sequence[float], direction: Sequence[float]) -> str | None:
    """Found in the distance field. A mesh that viser made clickable would block every handle inside or behind it."""
    point, along = np.array(origin, float), np.divide(direction, np.linalg.norm(direction))
    for _ in range(RAY_STEPS):
        distance, _, nearest = scene.field(point)
        if distance < NEAR_ENOUGH:
            return scene.field.names[int(nearest)]
        if distance > TOO_FAR:
            break
        point += distance * along
    return None


def _handle(api: SceneApi, path: str, moved: Callable[[], None]) -> TransformControlsHandle:
    handle = api.add_transform_controls(path, SIZE, fixed=True, line_width=3.5, depth_test=False)
    handle.on_update(lambda event: moved() if event.phase == "update" else None)
    return handle


class GoalHandles:
    def __init__(self, api: SceneApi, moved: Callable[[], None]) -> None:
        self._api, self._moved = api, moved
        self.of_hand: dict[str, TransformControlsHandle] = {}

    def put(self, episode: Episode, state: Array) -> None:
        """One at each hand of the episode's group, in this state."""
        if tuple(self.of_hand) != episode.hands:
            for handle in self.of_hand.values():
                handle.remove()
            self.of_hand = {h: _handle(self._api, f"/goal{i}", self._moved) for i, h in enumerate(episode.hands)}
        for hand, handle in self.of_hand.items():
            place(handle, episode.space.pose(hand, state))

    def goal(self, oriented: bool) -> Goal:
        goals = [
            pose_goal(hand, pose_of(handle)) if oriented else position_goal(hand, handle.position)
            for hand, handle in self.of_hand.items()
        ]
        return sum(goals, ())


class ObjectHandle:
    """Stands in the middle of the object, whose own origin may be far from its shapes."""

    def __init__(self, api: SceneApi, moved: Callable[[], None]) -> None:
        self.handle, self._middle = _handle(api, "/mover", moved), IDENTITY

    def put(self, body: SceneObject | None) -> None:
        self.handle.visible = body is not None
        if body:
            vertices = surface(body.shapes, OBSTACLE).vertices
            self._middle = pose((vertices.min(axis=0) + vertices.max(axis=0)) / 2)
            place(self.handle, body.pose @ self._middle)

    @property
    def pose(self) -> Array:
        """Of the object."""
        return pose_of(self.handle) @ inverse(self._middle)
