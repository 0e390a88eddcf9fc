"""A goal for the hand, given relative to an object; and how a goal that cannot be met is reported."""

import math
from pathlib import Path

from mgmp_planner import Request, bundled_robot, load_scene, plan, pose_from_rpy, pose_goal

robot = bundled_robot("kuka")
scene = load_scene(robot, Path(__file__).with_name("kuka_scene.yaml"))


def flange_over_crate(height):
    """Pointing down, this far above the crate's centre."""
    return Request("arm", pose_goal("lbr_link_ee", pose_from_rpy((0, 0, height), (0, math.pi, 0)), frame="crate"))


above = plan(scene, flange_over_crate(0.35))
if not above:
    raise SystemExit(above.message)
print(f"above the crate: {above.trajectory.duration:.2f} s of motion")

inside = plan(scene, flange_over_crate(0.2))
print(f"inside the crate: {inside.code.name}, because of {' and '.join(inside.contact)}")
