"""What is drawn over the scene: the hands' paths, a planner's iteration, and a slice of the distance field."""

import numpy as np
from matplotlib import colormaps
from viser import SceneApi, SceneNodeHandle

from ..arrays import Array
from ..episode import Episode
from ..geometry.poses import pose, transformed
from ..scene.scene import Scene
from ..surfaces import ALARM, PATH, Colour
from .poses import place

SLICE_PIXELS, BAND, FURTHEST = 256, 0.05, 0.5  # metres for each band of colour, and for the last one
_SLICE_TURNS = {"x": (0.5, 0.5, 0.5, 0.5), "y": (0.5, 0.5, 0.5, -0.5), "z": (0, 0, 0, 1)}  # each takes z to that axis


def field_colours(distances: Array) -> Array:
    """Red inside an object; outside, bands from yellow to purple, and then clear."""
    bands = np.floor(distances.clip(0, FURTHEST) / BAND) * BAND / FURTHEST
    colours = colormaps["viridis_r"](bands, alpha=0.6, bytes=True)
    colours[distances < 0], colours[distances > FURTHEST, 3] = (*ALARM, 255), 0
    return colours


def iteration_caption(episode: Episode, index: int) -> str:
    entry, count = episode.progress[index], len(episode.progress[index].paths)
    title = entry.step.replace("_", " ")
    if entry.changed is not None:
        earlier = [other.step == entry.step for other in episode.progress[index::-1]]
        title += (
            f", round {[*earlier, False].index(False)}: {entry.changed.any(axis=1).sum()} of {count} routes redrawn"
        )
    elif count > 1:
        title += f": {count} routes"
    return f"{title}; least cost {entry.costs.min():.3g}"


class Overlays:
    def __init__(self, api: SceneApi) -> None:
        self._api = api
        self.shown: dict[str, SceneNodeHandle] = {}

    def hide(self, *names: str) -> None:
        for name in self.shown.keys() & names:
            self.shown.pop(name).remove()

    def _lines(self, name: str, segments: Array, colour: Colour, pixels: float) -> None:
        if not segments.size:
            self.hide(name)
            return
        self.shown[name] = self._api.add_line_segments(
            f"/{name}", segments.reshape(-1, 2, 3), colour, thickness=pixels, thickness_units="screen"
        )

    def show_motion(self, episode: Episode) -> None:
        points = episode.traces(episode.sampled(120)[1]) if episode.trajectory else np.empty((0, 2, 3))
        self._lines("motion", np.stack([points[:, :-1], points[:, 1:]], axis=2), PATH, 5)

    def show_iteration(self, episode: Episode, index: int) -> None:
        segments, redrawn = episode.strokes(episode.progress[index])
        self._lines("routes", segments[~redrawn], (110, 115, 125), 1.5)
        self._lines("redrawn", segments[redrawn], (235, 40, 200), 3)

    def show_slice(self, scene: Scene, centre: Array, side: float, axis: str) -> None:
        """A square around `centre` that faces along the axis."""
        where, steps = pose(centre.tolist(), _SLICE_TURNS[axis]), (np.arange(SLICE_PIXELS) + 0.5) / SLICE_PIXELS - 0.5
        across, down = np.meshgrid(side * steps, side * steps)  # viser's image has its columns along x, rows along y
        distances = scene.field(transformed(np.dstack([across, down, 0 * down]), where)).distance
        self.shown["slice"] = self._api.add_image("/slice", field_colours(distances), side, side, format="png")
        place(self.shown["slice"], where)
