"""A wrist camera keeps a target in view, by a constraint written in Python."""

import math

import numpy as np

from mgmp_planner import Box, CustomConstraint, Request, Scene, Space, bundled_robot, plan, position_goal

CAMERA, TARGET, HALF_VIEW = "lbr_link_ee", np.array([0.55, 0.0, 0.0]), math.radians(10)


def in_view(space, states):
    """Zero or more while the target is within HALF_VIEW of the camera's z axis."""
    poses = space.pose(CAMERA, states)
    sight = TARGET - poses[:, :3, 3]
    return (poses[:, :3, 2] * sight).sum(axis=1) / np.linalg.norm(sight, axis=1) - math.cos(HALF_VIEW)


scene = Scene(bundled_robot("kuka"), {"lbr_A2": 0.5, "lbr_A4": -1.6, "lbr_A6": 1.05})
scene = scene.with_object("lamp", Box(0.06, 0.06, 0.3), (0.5, 0.0, 0.95))
for viewpoint in ((0.5, -0.4, 0.45), (0.5, 0.4, 0.45)):
    goal = position_goal(CAMERA, viewpoint)
    response = plan(scene, Request("arm", goal, planner="trajopt", path_constraints=[CustomConstraint(in_view)]))
    assert response, response.message
    trajectory = response.trajectory
    worst = np.arccos(in_view(Space(scene, "arm"), trajectory.positions).min() + math.cos(HALF_VIEW))
    print(f"to {viewpoint}: the target strays {math.degrees(worst):.1f} degrees from the axis")
    scene = scene.with_positions(dict(zip(trajectory.joints, trajectory.positions[-1], strict=True)))
