"""Baxter draws a line between two dots on a table, round the things that stand there. It writes baxter_drawing.png."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from mgmp_planner import (
    Box,
    Cylinder,
    OrientationConstraint,
    PositionConstraint,
    Request,
    Scene,
    Space,
    bundled_robot,
    plan,
    pose,
    pose_goal,
)

PAPER = -0.18  # its height
START, END = (0.7, 0.0), (0.7, 0.6)
MUGS = {"mug": (0.69, 0.17), "jar": (0.76, 0.33), "tin": (0.66, 0.46)}
RADIUS = 0.04

robot = bundled_robot("baxter")
scene = Scene(robot, robot.groups["both_arms"].states["both_home"])
scene = scene.with_object("table", Box(0.7, 1.6, 0.04), (0.8, 0.0, PAPER - 0.02))
for name, (x, y) in MUGS.items():
    scene = scene.with_object(name, Cylinder(0.1, RADIUS), (x, y, PAPER + 0.05))

# The pen's z axis points up, away from its tip.
in_hand = scene.frame_pose("left_gripper") @ pose((0, 0, 0.02), (0, 1, 0, 0))
scene = scene.with_object("pen", Cylinder(0.14, 0.005), in_hand, subframes={"tip": pose((0, 0, -0.07))})
scene = scene.attaching("pen", "left_gripper", touch_links=["l_gripper_l_finger", "l_gripper_r_finger"])


def move(scene, step, xy, height, **options):
    response = plan(scene, Request("left_arm", pose_goal("pen/tip", pose((*xy, PAPER + height))), **options))
    if not response:
        raise SystemExit(f"{step}: {response.message}")
    motion = response.trajectory
    print(f"{step}: {motion.duration:.1f} s of motion, planned in {1e3 * response.planning_time:.0f} ms")
    return scene.with_positions(dict(zip(motion.joints, motion.positions[-1], strict=True))), motion


scene, _ = move(scene, "reach", START, 0.04)
scene = scene.allowing("pen", "table")
scene, _ = move(scene, "lower", START, 0.0, planner="cartesian")

# A felt tip gives by 2 mm. The certifier proves both constraints at every instant.
on_paper = PositionConstraint("pen/tip", [(Box(0.7, 1.6, 0.004), pose((0.8, 0.0, PAPER)))])
upright = OrientationConstraint("pen", (0, 0, 0, 1), tolerances=(0.3, 0.3, math.inf))
scene, stroke = move(scene, "draw", END, 0.0, path_constraints=[on_paper, upright], max_link_speed=0.15, time=20.0)
move(scene, "lift", END, 0.04, planner="cartesian")

tip = Space(scene, "left_arm").pose("pen/tip", stroke.at(np.linspace(0, stroke.duration, 1000)))[:, :3, 3]
print(f"the tip stayed within {1e3 * np.abs(tip[:, 2] - PAPER).max():.1f} mm of the paper")
figure = Figure()
axes = figure.add_subplot(aspect="equal", xlabel="y (m)", ylabel="x (m)")
for x, y in MUGS.values():
    axes.add_patch(Circle((y, x), RADIUS, color="grey"))
axes.plot(tip[:, 1], tip[:, 0])
figure.savefig("baxter_drawing.png")
