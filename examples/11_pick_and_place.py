"""Approach in a straight line, attach a part, carry it over a wall and let go."""

import math

from mgmp_planner import Box, Request, Scene, bundled_robot, plan, pose_from_rpy, pose_goal

TOOL = "lbr_link_ee"
scene = Scene(bundled_robot("kuka")).with_object("table", Box(0.5, 1.2, 0.04), (0.6, 0.0, 0.08))
scene = scene.with_object("wall", Box(0.4, 0.02, 0.3), (0.6, 0.0, 0.25))
scene = scene.with_object("part", Box(0.06, 0.06, 0.1), (0.55, -0.3, 0.152))


def move(scene, planner, y, z):
    """Bring the tool, pointing down, to this place. Returns the scene with the arm there."""
    goal = pose_goal(TOOL, pose_from_rpy((0.55, y, z), (0, math.pi, 0)))
    response = plan(scene, Request("arm", goal, planner=planner))
    assert response, response.message
    print(f"{planner} to y = {y}, z = {z}: {response.trajectory}")
    return scene.with_positions(dict(zip(response.trajectory.joints, response.trajectory.positions[-1], strict=True)))


scene = move(move(scene, "auto", -0.3, 0.3), "cartesian", -0.3, 0.204)
scene = move(scene.attaching("part", TOOL, touch_links=["lbr_link_7"]), "cartesian", -0.3, 0.3)
scene = move(move(scene, "auto", 0.3, 0.3), "cartesian", 0.3, 0.204)
scene = move(scene.detaching("part"), "cartesian", 0.3, 0.3)
print("the part is at", scene.frame_pose("part")[:3, 3].round(3))
