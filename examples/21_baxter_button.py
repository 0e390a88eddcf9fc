"""Baxter reaches over a wall to a point above a button, presses it along a straight line and lets go."""

import math

from mgmp_planner import Box, Cylinder, Request, Scene, bundled_robot, plan, pose_from_rpy, pose_goal

robot = bundled_robot("baxter")
scene = Scene(robot, robot.groups["both_arms"].states["both_home"])
scene = scene.with_object("table", Box(0.7, 1.6, 0.04), (0.8, 0.0, -0.2))
scene = scene.with_object("wall", Box(0.5, 0.04, 0.4), (0.75, 0.42, 0.02))
scene = scene.with_object("housing", Box(0.1, 0.1, 0.05), (0.7, 0.68, -0.155))
scene = scene.with_object("button", Cylinder(0.02, 0.03), (0.7, 0.68, -0.12))


def move(scene, step, height, **options):
    """Bring the fingertips, pointing down, to this height above the button's centre."""
    goal = pose_goal("left_gripper", pose_from_rpy((0, 0, height), (0, math.pi, 0)), frame="button")
    response = plan(scene, Request("left_arm", goal, **options))
    if not response:
        raise SystemExit(f"{step}: {response.message}")
    motion = response.trajectory
    print(f"{step}: {motion.duration:.1f} s of motion, planned in {1e3 * response.planning_time:.0f} ms")
    return scene.with_positions(dict(zip(motion.joints, motion.positions[-1], strict=True)))


scene = move(scene, "reach", 0.08)
# Only now may the fingers touch the button, and nothing else.
scene = scene.allowing("l_gripper_l_finger", "button").allowing("l_gripper_r_finger", "button")
scene = move(scene, "press", 0.005, planner="cartesian", max_link_speed=0.05)
scene = move(scene, "release", 0.08, planner="cartesian")
