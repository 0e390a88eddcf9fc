"""Pictures of the scene: the routes from above, and the robot along its motion."""

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import SubFigure
from trimesh.remesh import subdivide_to_size

from ..arrays import Array
from ..episode import Episode
from ..geometry.poses import transformed
from ..geometry.shapes import Placed
from ..surfaces import ALARM, OBSTACLE, PATH, Surface, link_poses, robot_parts, surface

POSTURES, FINEST = 4, 70  # postures in a picture; facets across it, as they are painted from back to front
GHOST = 0.28  # the opacity of earlier postures


def _objects(episode: Episode) -> list[Surface]:
    bodies = episode.scene.objects.values()
    return [surface([Placed(shape, body.pose @ at) for shape, at in body.shapes], OBSTACLE) for body in bodies]


def _unit(colour: tuple[int, int, int]) -> Array:
    return np.array(colour) / 255


def draw_routes(part: SubFigure, episode: Episode) -> None:
    """From above, as suits a maze: the planner's first routes, the stretches that it redrew, and the result."""
    axes, start = part.subplots(), episode.traces(episode.space.current)
    for vertices, faces, _ in _objects(episode):
        colour = _unit(OBSTACLE) if vertices[:, 2].max() >= start[:, 2].min() - 0.05 else "0.93"  # or it lies below
        order = 1 if isinstance(colour, str) else 2
        axes.add_collection(PolyCollection(list(vertices[faces][..., :2]), color=colour, linewidth=0.4, zorder=order))
    if episode.progress:
        first = episode.strokes(episode.progress[0])[0][..., :2].reshape(-1, 2, 2)
        label = "candidates" if episode.progress[0].step == "candidates" else "first iteration"
        axes.add_collection(LineCollection(list(first), color="0.6", linewidth=0.7, zorder=3, label=label))
    redrawn = [segments[changed] for segments, changed in map(episode.strokes, episode.progress) if changed.any()]
    if redrawn:
        lines = list(np.concatenate(redrawn)[..., :2])
        axes.add_collection(LineCollection(lines, color=_unit(ALARM), linewidth=0.9, zorder=4, label="redrawn"))
    if episode.trajectory:
        traces = episode.traces(episode.sampled(300)[1])[..., :2]
        axes.add_collection(LineCollection(list(traces), color=_unit(PATH), linewidth=2.5, zorder=5, label="motion"))
        axes.plot(*traces[:, -1, :2].T, "*", color="black", markersize=13, zorder=6, label="goal")
    axes.plot(*start[:, :2].T, "o", color="black", zorder=6, label="start")
    if all(joint.kind == "prismatic" for joint in episode.space.arm.joints):  # a maze's border
        axes.update_datalim(
            episode.traces(np.array([episode.space.lower, episode.space.upper]))[..., :2].reshape(-1, 2)
        )
        axes.margins(0.01)
    axes.autoscale_view()
    axes.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    part.legend(loc="outside lower center", ncols=5)


def _postures(episode: Episode) -> list[tuple[Surface, float]]:
    """With their opacities: the robot at the goal, and what has moved on its way there."""
    states = episode.sampled(POSTURES)[1]
    postures = [link_poses(episode.scene, dict(zip(episode.space.joints, q, strict=True))) for q in states]
    drawn = []
    for _, link, (vertices, faces, colour) in robot_parts(episode.scene):
        *earlier, last = (transformed(vertices, poses[link]) for poses in postures)
        drawn.append((Surface(last, faces, colour), 1.0))
        for points in earlier:
            if np.linalg.norm((points - last).mean(axis=0)) > 0.1 * np.ptp(last, axis=0).max():
                drawn.append((Surface(points, faces, colour), GHOST))
    return drawn


def _facets(drawn: Surface, opacity: float, camera: Array, edge: float) -> tuple[Array, Array]:
    """Small triangles as the camera sees them, and their shaded colours."""
    edge = max(edge, np.ptp(drawn.vertices, axis=0).max() / 100)
    vertices, faces = subdivide_to_size(drawn.vertices @ camera, drawn.faces, edge, 12)[:2]
    corners = vertices[faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    light = np.abs(normals @ (0.3, 0.7, 0.65)) / np.linalg.norm(normals, axis=1).clip(1e-30)
    colours = np.insert(_unit(drawn.colour) * (0.62 + 0.38 * light[:, None].clip(0, 1)), 3, opacity, axis=1)
    seen = (normals[:, 2] > 0) | (opacity == 1)
    return corners[seen], colours[seen]


def draw_motion(part: SubFigure, episode: Episode) -> None:
    """The robot at the goal, faint on its way there, and the paths of its hands."""
    toward = episode.view_direction()
    right = np.array([-toward[1], toward[0], 0]) / np.hypot(*toward[:2])
    camera = np.array([right, np.cross(toward, right), toward]).T
    robot, traces = _postures(episode), episode.traces(episode.sampled(200)[1]) @ camera
    subject = np.concatenate([traces.reshape(-1, 3), *(entry.vertices @ camera for entry, _ in robot)])
    size, middle = np.ptp(subject, axis=0).max(), (subject.min(axis=0) + subject.max(axis=0)) / 2
    bodies = [*robot, *((entry, 1.0) for entry in _objects(episode))]
    facets = [_facets(entry, opacity, camera, size / FINEST) for entry, opacity in bodies]
    corners, colours = map(np.concatenate, zip(*facets, strict=True))
    order, axes = corners[..., 2].mean(axis=1).argsort(), part.subplots()
    corners, colours = corners[order], colours[order]
    solid = colours[:, 3] == 1  # outlines close the seams between these, but would show on the others
    style = {"facecolor": colours, "edgecolor": colours * solid[:, None], "linewidth": 0.3}
    axes.add_collection(PolyCollection(corners[..., :2], rasterized=True, **style))
    axes.add_collection(LineCollection(list(traces[..., :2]), color=_unit(PATH), linewidth=2))
    shown = corners.reshape(-1, 3)[:, :2].clip(middle[:2] - size, middle[:2] + size)
    low, high = shown.min(axis=0) - 0.02 * size, shown.max(axis=0) + 0.02 * size
    axes.set(aspect="equal", xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    axes.set_axis_off()
