"""Times building, updating and planning in very large scenes, each kind of request, and fitting spheres."""

import gc
import math
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..geometry.mesh_files import read_mesh
from ..geometry.poses import pose, pose_from_rpy
from ..geometry.shapes import Box, Cells, Mesh, Placed
from ..geometry.solid import solid
from ..messages.problem import scene_message
from ..messages.scene import apply_scene, load_scene
from ..pipeline import plan
from ..problem.request import OrientationConstraint, Request, joint_goal, pose_goal
from ..problem.space import Space
from ..robot.load import bundled_robot
from ..scene.objects import OCTOMAP
from ..scene.scene import Scene
from ..settings import Settings
from ..warm import warm_up
from ..writing import write_mapping
from .table import figure, table

SIZES = {"objects": 1_000, "triangles": 500_000, "cells": 1_000_000}
START, GOAL = (-0.9, 0.85, 0, -1.4, 0, 0.9, 0), (0.9, 0.85, 0, -1.4, 0, 0.9, 0)
IN_THE_WAY = (0.65, 0.0, 0.25)
TOOL, PLANNERS, SEEDS = "lbr_link_ee", ("auto", "mgmp", "rrt_connect", "chomp", "stomp", "trajopt"), 20


def boulder(triangles: int, seed: float, radius: float = 0.2) -> tuple[Array, Array]:
    """The vertices and faces of a bumpy closed surface, as from a scanner."""
    count = max(3, round(math.sqrt(triangles / 2)))
    tilt, turn = np.meshgrid(np.linspace(0, math.pi, count + 1), np.arange(count) * math.tau / count, indexing="ij")
    across = np.sin(tilt).round(12)
    lengths = radius * (1 + 0.1 * across * np.sin(7 * tilt + seed) * np.cos(5 * turn))
    vertices = np.stack([across * np.cos(turn), across * np.sin(turn), np.cos(tilt)], axis=-1) * lengths[..., None]
    index = np.arange(tilt.size, dtype=np.int32).reshape(tilt.shape)
    beside = np.roll(index, -1, axis=1)
    faces = np.stack([index[:-1], index[1:], beside[1:], index[:-1], beside[1:], beside[:-1]], axis=-1)
    return vertices.reshape(-1, 3), faces.reshape(-1, 3)


def terrain(cells: int, seed: int) -> Array:
    """Cubes of a rough floor, 4 m wide, that rises to a hill in the arm's way."""
    count = 2 * round(math.sqrt(cells) / 2)
    edge = 4 / count
    x, y = ((axis.ravel() + 0.5 - count / 2) * edge for axis in np.indices((count, count)))
    height = (
        0.55 * np.exp(-((x - IN_THE_WAY[0]) ** 2 + y**2) / 0.05) + 0.02 * np.sin(9 * x + seed) * np.sin(7 * y) - 0.05
    )
    return np.column_stack([x, y, (np.floor(height / edge) + 0.5) * edge, np.full(len(x), edge / 2)])


def clutter(count: int, seed: int) -> list[tuple[list[float], list[float]]]:
    """Sizes and positions of small boxes: a tenth in a heap in the arm's way, the others on racks around it."""
    rng = np.random.default_rng(seed)
    angles, distances = rng.uniform(0, math.tau, count), rng.uniform(0.95, 2.0, count)
    positions = np.column_stack([distances * np.cos(angles), distances * np.sin(angles), rng.uniform(0, 1.5, count)])
    positions[: count // 10] = IN_THE_WAY + rng.uniform(-0.15, 0.15, (count // 10, 3))
    return list(zip(rng.uniform(0.02, 0.08, (count, 3)).tolist(), positions.tolist(), strict=True))


def _builder(kind: str, size: int, seed: int) -> Callable[[], Scene]:
    """Each seed gives other geometry, so that nothing built before can be used again."""
    empty = Scene(bundled_robot("kuka"))
    if kind == "triangles":
        vertices, faces = boulder(size, seed)
        return lambda: empty.with_object("0", Mesh(vertices, faces), IN_THE_WAY)
    if kind == "cells":
        cubes = terrain(size, seed)
        return lambda: empty.with_object(OCTOMAP, Cells(cubes))
    boxes = clutter(size, seed)
    return lambda: empty.with_objects((str(i), Box(*sizes), at) for i, (sizes, at) in enumerate(boxes))


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """Processor milliseconds, with a scene's distance field made ready."""
    began = time.process_time()
    if isinstance(result := work(), Scene):
        _ = result.field.pieces
    return 1e3 * (time.process_time() - began), result


def _peak_megabytes(work: Callable[[], Any]) -> float:
    tracemalloc.start()
    try:
        _timed(work)
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def _from_file(kind: str, size: int, folder: Path) -> float:
    import trimesh

    scene = _builder(kind, size, 3)()
    if kind == "triangles":
        # A mesh that the disk cache has not seen.
        trimesh.Trimesh(*boulder(size, time.time()), process=False).export(path := folder / "mesh.stl")
        return _timed(lambda: scene.with_object("0", read_mesh(path), IN_THE_WAY))[0]
    write_mapping(path := folder / ("scene.yaml" if kind == "objects" else "scene.json"), scene_message(scene))
    return _timed(lambda: load_scene(scene.robot, path))[0]


def _from_message(kind: str, size: int) -> tuple[float, float]:
    """The first time, and sent again unchanged."""
    message, empty = scene_message(_builder(kind, size, 2)()), Scene(bundled_robot("kuka"))
    gc.collect()
    return _timed(lambda: apply_scene(empty, message))[0], _timed(lambda: apply_scene(empty, message))[0]


def _crossing() -> Request:
    start, goal = (dict(zip(bundled_robot("kuka").group("arm").joints, q, strict=True)) for q in (START, GOAL))
    return Request("arm", joint_goal(goal), start=start, time=60.0)


def _scene_row(kind: str, size: int, folder: Path) -> list[object]:
    built, scene = _timed(_builder(kind, size, 0))
    name = next(iter(scene.objects))
    moves = [_timed(lambda: scene.with_object_moved(name, (0.65, 0.0, 0.2)))[0] for _ in range(21)]
    plans = [_timed(lambda: plan(scene, _crossing())) for _ in range(2)]
    peak = _peak_megabytes(_builder(kind, size, 1))
    return [
        f"{size:,} {kind}",
        *(figure([value]) for value in (built, *_from_message(kind, size), _from_file(kind, size, folder), peak)),
        figure(moves, 50),
        f"{np.median(moves) / built:.3%}",
        *(figure([taken]) if response else response.code.name for taken, response in plans),
    ]


def _request_cases(objects: int, triangles: int) -> dict[str, tuple[Scene, Request]]:
    plain = replace(_crossing(), time=5.0)
    scene = _builder("objects", objects, 0)().with_positions(plain.start)
    target, below = Space(scene, "arm").pose(TOOL, GOAL), scene.frame_pose(TOOL) @ pose((0, 0, 0.06))
    grasps = [pose_goal(TOOL, target @ pose_from_rpy(rpy=(0, 0, turn))) for turn in np.linspace(0, 6, 100).tolist()]
    level = OrientationConstraint(TOOL, (0, 1, 0, 0), (0.1, 0.1, math.tau), rotation_vector=False)

    def holding(shape: Box | Mesh) -> Scene:
        return scene.with_object("load", shape, below).attaching("load", TOOL)

    return {
        "joint goal": (scene, plain),
        "pose goal": (scene, replace(plain, goal=grasps[0])),
        "100 alternative poses": (scene, replace(plain, goal=grasps[0], alternatives=grasps[1:])),
        "tool level within 0.1 rad": (scene, replace(plain, path_constraints=[level])),
        "holding a box": (holding(Box(0.1, 0.1, 0.1)), plain),
        f"holding {triangles:,} triangles": (holding(Mesh(*boulder(triangles, 5, 0.05))), plain),
    }


def _request_cell(scene: Scene, request: Request, seeds: int) -> str:
    """The median, and how many were solved unless all were."""
    runs = [_timed(partial(plan, scene, request, Settings(seed=seed))) for seed in range(seeds)]
    solved = sum(bool(response) for _, response in runs)
    return figure([taken for taken, _ in runs], 50) + (f" ({solved}/{seeds} solved)" if solved < seeds else "")


def _request_table(factor: float) -> str:
    objects, seeds = round(SIZES["objects"] * factor), max(1, round(SEEDS * min(factor, 1)))
    rows = [
        [name, *(_request_cell(scene, replace(request, planner=planner), seeds) for planner in PLANNERS)]
        for name, (scene, request) in _request_cases(objects, round(SIZES["triangles"] * factor / 10)).items()
    ]
    return table((f"among {objects:,} objects", *(f"{planner} ms" for planner in PLANNERS)), rows)


def _fit_row(triangles: int) -> list[object]:
    shapes = (Placed(Mesh(*boulder(triangles, 4, 0.08))),)
    taken, spheres = _timed(lambda: solid(shapes).spheres)
    return [f"{triangles:,}", figure([taken]), len(spheres)]


def scale_table(factors: Sequence[float] = (1, 10)) -> str:
    """Processor time on the Kuka, with each of SIZES times each factor. Ten times takes minutes and 6 GB."""
    warm_up(bundled_robot("kuka"), PLANNERS)
    with tempfile.TemporaryDirectory() as folder:
        for kind in SIZES:  # loads what each kind of input needs
            _scene_row(kind, 100, Path(folder))
        _fit_row(100)
        rows = [_scene_row(kind, round(size * f), Path(folder)) for kind, size in SIZES.items() for f in factors]
        fits = [_fit_row(round(size * f)) for size in (500, SIZES["triangles"]) for f in factors]
    header = (
        "scene", "from Python ms", "from a message ms", "sent again ms", "from a file ms", "peak MB", "move one ms",
        "move / build", "first plan ms", "next plan ms",
    )  # fmt: skip
    fitting = table(("triangles in a link", "fitting ms", "spheres"), fits)
    return "\n\n".join([table(header, rows), fitting, *map(_request_table, factors)])
