"""A cup is kept upright: first as a rule that the certifier proves, then as a wish that is traded against length."""

import math

import numpy as np

from mgmp_planner import Box, Cost, OrientationConstraint, Request, Scene, Space, bundled_robot, joint_goal, plan

TOOL = "lbr_link_ee"
start = {"lbr_A1": -1.0, "lbr_A2": math.pi / 6, "lbr_A4": -math.pi / 2, "lbr_A6": math.pi / 3}  # the tool points down
scene = Scene(bundled_robot("kuka"), start).with_object("crate", Box(0.3, 0.2, 0.5), (0.6, 0.0, 0.25))
goal = joint_goal({**scene.positions, "lbr_A1": 1.0})


def tilt(space, states):
    """Zero while the tool points down."""
    return 1.0 + space.pose(TOOL, states)[:, 2, 2]


upright = OrientationConstraint(TOOL, (0, 1, 0, 0), (0.05, 0.05, math.tau), rotation_vector=False)
for name, request in {
    "left free": Request("arm", goal, planner="trajopt"),
    "as a constraint": Request("arm", goal, planner="trajopt", path_constraints=[upright]),
    "as a cost": Request("arm", goal, planner="trajopt", costs=[Cost(tilt, weight=100.0)]),
}.items():
    response = plan(scene, request)
    assert response, response.message
    worst = np.arccos(1.0 - tilt(Space(scene, "arm"), response.trajectory.positions).max())
    print(f"{name}: tilts by {math.degrees(worst):.1f} degrees over {response.trajectory.length:.2f} rad")
