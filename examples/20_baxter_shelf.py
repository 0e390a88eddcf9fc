"""Baxter carries a can round a divider, keeping it upright, slides it onto a shelf and lets go."""

import math

from mgmp_planner import (
    Box,
    Cylinder,
    OrientationConstraint,
    Request,
    Scene,
    bundled_robot,
    plan,
    pose,
    pose_from_rpy,
    pose_goal,
)

robot = bundled_robot("baxter")
scene = Scene(robot, robot.groups["both_arms"].states["both_home"])
scene = scene.with_object("table", Box(0.7, 1.6, 0.04), (0.9, 0.0, -0.2))
scene = scene.with_object("divider", Box(0.3, 0.02, 0.4), (0.95, 0.28, 0.02))
scene = scene.with_object("shelf", Box(0.3, 0.45, 0.02), (1.0, 0.55, 0.2))
scene = scene.with_object("upper shelf", Box(0.3, 0.45, 0.02), (1.0, 0.55, 0.48))
scene = scene.with_object("can", Cylinder(0.12, 0.015), (0.9, 0.05, -0.118))
FINGERS = ["l_gripper_l_finger", "l_gripper_r_finger"]


def move(scene, step, goal, planner="auto", constraints=()):
    """Plan one step, and return the scene with the arm where it ends."""
    response = plan(scene, Request("left_arm", goal, planner=planner, path_constraints=constraints))
    if not response:
        raise SystemExit(f"{step}: {response.message}")
    motion = response.trajectory
    print(f"{step}: {motion.duration:.1f} s of motion, planned in {1e3 * response.planning_time:.0f} ms")
    return scene.with_positions(dict(zip(motion.joints, motion.positions[-1], strict=True)))


def gripper_at(x, y, z):
    return pose_goal("left_gripper", pose_from_rpy((x, y, z), (0, math.pi / 2, 0)))  # pointing forwards


scene = scene.with_positions({"l_gripper_l_finger_joint": 0.02})
scene = move(scene, "reach", gripper_at(0.82, 0.05, -0.09))
scene = move(scene, "close in", gripper_at(0.91, 0.05, -0.09), "cartesian")
scene = scene.attaching("can", "left_gripper", touch_links=FINGERS)
scene = move(scene, "lift", pose_goal("can", pose((0.9, 0.05, -0.05))), "cartesian")

upright = OrientationConstraint("can", (0, 0, 0, 1), tolerances=(0.2, 0.2, math.inf))
scene = move(scene, "carry", pose_goal("can", pose((0.8, 0.55, 0.29))), constraints=[upright])
scene = move(scene, "slide in", pose_goal("can", pose((0.95, 0.55, 0.272))), "cartesian")
scene = scene.detaching("can")
scene = move(scene, "withdraw", gripper_at(0.8, 0.55, 0.3), "cartesian")
print("the can stands at", scene.frame_pose("can")[:3, 3].round(3))
