"""Watch MGMP draw candidates and repair them by token search, and plot what it did."""

import math
from pathlib import Path

from mgmp_planner import Request, bundled_robot, load_scene, plan, pose_from_rpy, pose_goal
from mgmp_planner.episode import Episode
from mgmp_planner.plots import save_figure

robot = bundled_robot("baxter")
scene = load_scene(robot, Path(__file__).with_name("baxter_scene.yaml"))
scene = scene.with_positions(robot.groups["both_arms"].states["both_neutral"])
goal = pose_goal("left_gripper", pose_from_rpy((1.05, 0.25, 0.45), (0, math.pi / 2, 0)))

steps = []
response = plan(scene, Request("left_arm", goal, planner="mgmp", attempts=2), watcher=steps.append)
if not response:
    raise SystemExit(response.message)
for step in steps:
    print(f"{step.step}: {len(step.paths)} routes, least cost {step.costs.min():.2f}")

save_figure("mgmp_search.png", Episode(scene, "left_arm", response.trajectory, steps), ["routes", "cost"])
print("wrote mgmp_search.png")
