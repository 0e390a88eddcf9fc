"""Sensor data as obstacles: an open mesh and the voxels of a point cloud, and the distance field over them."""

import numpy as np

from mgmp_planner import Cells, Mesh, Request, Scene, bundled_robot, joint_goal, plan

EDGE = 0.02
cloud = np.random.default_rng(0).normal((0.6, 0.0, 0.3), (0.04, 0.04, 0.08), (20_000, 3))
centres = (np.unique(np.floor(cloud / EDGE), axis=0) + 0.5) * EDGE
voxels = Cells(np.column_stack([centres, np.full(len(centres), EDGE / 2)]))
awning = Mesh([[0.3, -0.3, 1.1], [0.3, 0.3, 1.1], [0.9, 0.3, 0.9], [0.9, -0.3, 0.9]], [[0, 1, 2], [0, 2, 3]])

scene = Scene(bundled_robot("kuka"), {"lbr_A1": -1.0, "lbr_A2": 0.5, "lbr_A4": -1.6, "lbr_A6": 1.0})
scene = scene.with_object("plant", voxels).with_object("awning", awning)
sample = scene.field([[0.6, 0.0, 0.9], [0.6, 0.3, 0.3]])
for distance, nearest in zip(sample.distance, sample.nearest, strict=True):
    print(f"{distance:.3f} m from the {scene.field.names[nearest]}")

response = plan(scene, Request("arm", joint_goal({**scene.positions, "lbr_A1": 1.0})))
assert response, response.message
print(f"past {len(centres)} voxels: {response.trajectory}")
