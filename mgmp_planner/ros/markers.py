"""What RViz shows of a plan: the path of each tip, and on request the candidates and the collision spheres."""

from typing import Any

import numpy as np
from visualization_msgs.msg import Marker, MarkerArray

from ..arrays import Array
from ..problem.problem import Progress
from ..problem.space import Space
from ..trajectory.trajectory import Trajectory
from .convert import filled

PATH_SAMPLES, MOST_CANDIDATES = 128, 64
_GREEN, _AMBER, _BLUE = (0.1, 0.8, 0.3, 1.0), (1.0, 0.65, 0.1, 0.5), (0.2, 0.5, 1.0, 0.35)


def _point(values: Any) -> dict[str, float]:
    return dict(zip("xyz", map(float, values), strict=True))


def _marker(
    space: Space, name: str, kind: int, size: float, colour: tuple[float, ...], **fields: Any
) -> dict[str, Any]:
    return {
        "header": {"frame_id": space.scene.robot.planning_frame},
        "ns": name,
        "type": kind,
        "scale": _point((size, 0, 0) if kind == Marker.LINE_STRIP else (size,) * 3),
        "color": dict(zip("rgba", colour, strict=True)),
        **fields,
    }


def _lines(space: Space, name: str, paths: Array, width: float, colour: tuple[float, ...]) -> list[dict[str, Any]]:
    traces = [trace for hand in space.arm.hands for trace in space.pose(hand, paths)[..., :3, 3]]
    return [_marker(space, name, Marker.LINE_STRIP, width, colour, points=list(map(_point, t))) for t in traces]


def _spheres(space: Space) -> list[dict[str, Any]]:
    arm = space.arm
    poses = (space.scene.base @ arm.chain.frame_poses(space.current))[arm.sphere_frames]
    centres = np.einsum("sij,sj->si", poses[:, :3, :3], arm.spheres[:, :3]) + poses[:, :3, 3]
    return [
        _marker(space, "spheres", Marker.SPHERE, 2 * radius, _BLUE, pose={"position": _point(centre)})
        for centre, radius in zip(centres, arm.spheres[:, 3], strict=True)
    ]


def markers(space: Space, trajectory: Trajectory | None, candidates: Progress | None, spheres: bool) -> MarkerArray:
    """They take the place of all earlier ones."""
    drawn = _spheres(space) if spheres else []
    if trajectory:
        states = trajectory.at(np.linspace(0.0, trajectory.duration, PATH_SAMPLES))
        drawn += _lines(space, "path", states[None], 0.008, _GREEN)
    if candidates:
        drawn += _lines(space, "candidates", candidates.paths[:MOST_CANDIDATES], 0.003, _AMBER)
    numbered = [marker | {"id": index} for index, marker in enumerate(drawn, 1)]
    return filled(MarkerArray(), {"markers": [{"action": Marker.DELETEALL}, *numbered]})
