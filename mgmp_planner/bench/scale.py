"""Times building, updating and planning in very large scenes, each kind of request, and fitting spheres."""

import gc
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..geometry.mesh_files import read_mesh
from ..geometry.shapes import Mesh, Placed
from ..geometry.solid import solid
from ..messages.problem import scene_message
from ..messages.scene import apply_scene, load_scene
from ..pipeline import plan
from ..problem.request import Request
from ..robot.load import bundled_robot
from ..scene.scene import Scene
from ..settings import Settings
from ..warm import warm_up
from ..writing import write_mapping
from .large_inputs import IN_THE_WAY, SIZES, boulder, crossing, request_cases, scene_builder
from .table import figure, table

PLANNERS, SEEDS = ("auto", "mgmp", "rrt_connect", "chomp", "stomp", "trajopt"), 20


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

    scene = scene_builder(kind, size, 3)()
    if kind == "triangles":
        # A mesh that the disk cache has not seen.
        trimesh.Trimesh(*boulder(size, time.time()), process=False).export(path := folder / "mesh.stl")
        return _timed(lambda: scene.with_object("0", read_mesh(path), IN_THE_WAY))[0]
    write_mapping(path := folder / ("scene.yaml" if kind == "objects" else "scene.json"), scene_message(scene))
    return _timed(lambda: load_scene(scene.robot, path))[0]


def _from_message(kind: str, size: int) -> tuple[float, float]:
    """The first time, and sent again unchanged."""
    message, empty = scene_message(scene_builder(kind, size, 2)()), Scene(bundled_robot("kuka"))
    gc.collect()
    return _timed(lambda: apply_scene(empty, message))[0], _timed(lambda: apply_scene(empty, message))[0]


def _scene_row(kind: str, size: int, folder: Path) -> list[object]:
    built, scene = _timed(scene_builder(kind, size, 0))
    name = next(iter(scene.objects))
    moves = [_timed(lambda: scene.with_object_moved(name, (0.65, 0.0, 0.2)))[0] for _ in range(21)]
    plans = [_timed(lambda: plan(scene, crossing())) for _ in range(2)]
    peak = _peak_megabytes(scene_builder(kind, size, 1))
    return [
        f"{size:,} {kind}",
        *(figure([value]) for value in (built, *_from_message(kind, size), _from_file(kind, size, folder), peak)),
        figure(moves, 50),
        f"{np.median(moves) / built:.3%}",
        *(figure([taken]) if response else response.code.name for taken, response in plans),
    ]


def _request_cell(scene: Scene, request: Request, seeds: int) -> str:
    """The median, and how many were solved unless all were."""
    runs = [_timed(partial(plan, scene, request, Settings(seed=seed))) for seed in range(seeds)]
    solved = sum(bool(response) for _, response in runs)
    return figure([taken for taken, _ in runs], 50) + (f" ({solved}/{seeds} solved)" if solved < seeds else "")


def _request_table(factor: float) -> str:
    objects, seeds = round(SIZES["objects"] * factor), max(1, round(SEEDS * min(factor, 1)))
    rows = [
        [name, *(_request_cell(scene, replace(request, planner=planner), seeds) for planner in PLANNERS)]
        for name, (scene, request) in request_cases(objects, round(SIZES["triangles"] * factor / 10)).items()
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
