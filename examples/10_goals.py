"""Kinds of goal: some joints, a position, a pose on an object, and a choice of grasps."""

import math

from mgmp_planner import (
    Box,
    Request,
    Scene,
    bundled_robot,
    joint_goal,
    plan,
    pose,
    pose_from_rpy,
    pose_goal,
    position_goal,
)

TOOL = "lbr_link_ee"
scene = Scene(bundled_robot("kuka"))
scene = scene.with_object("carton", Box(0.1, 0.1, 0.2), (0.55, 0.2, 0.3), subframes={"lid": pose((0, 0, 0.1))})
from_above = pose_from_rpy((0, 0, 0.02), (0, math.pi, 0))
sides = [pose_from_rpy(rpy=(0, math.pi / 2, turn * math.pi / 2)) @ pose((0, 0, -0.08)) for turn in range(4)]
first, *others = (pose_goal(TOOL, side, frame="carton") for side in sides)

for name, request in {
    "two joints": Request("arm", joint_goal({"lbr_A2": 0.4, "lbr_A4": -0.8})),
    "a position": Request("arm", position_goal(TOOL, (0.4, -0.3, 0.6), tolerance=0.01)),
    "above the lid": Request("arm", pose_goal(TOOL, from_above, frame="carton/lid")),
    "any side": Request("arm", first, alternatives=others),
}.items():
    response = plan(scene, request)
    assert response, response.message
    print(f"{name}: {response.trajectory}")

print("too far:", plan(scene, Request("arm", position_goal(TOOL, (3, 0, 0)))).message)
