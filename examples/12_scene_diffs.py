"""MoveIt's messages as plain dictionaries: a scene file, diffs laid over it, and a request."""

from pathlib import Path

import yaml

from mgmp_planner import apply_scene, bundled_robot, load_scene, plan, read_request

ADD, REMOVE, APPEND, MOVE = range(4)
folder = Path(__file__).parent
scene = load_scene(bundled_robot("kuka"), folder / "kuka_scene.yaml")
scene, request = read_request(scene, yaml.safe_load((folder / "kuka_request.yaml").read_text()))

for change in (
    {"id": "crate", "operation": MOVE, "pose": {"position": {"x": 0.6, "y": 0.0, "z": 0.34}}},
    {"id": "crate", "operation": REMOVE},
    {"id": "ball", "operation": ADD, "header": {"frame_id": "post"}, "primitives": [{"type": 2, "dimensions": [0.25]}]},
):
    scene = apply_scene(scene, {"is_diff": True, "world": {"collision_objects": [change]}})
    response = plan(scene, request)
    assert response, response.message
    print(f"among {', '.join(scene.objects)}: {response.trajectory}")
