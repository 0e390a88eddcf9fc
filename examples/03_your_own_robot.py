"""A URDF is enough: its groups, and the pairs of links to check, are worked out. The motion is saved in two formats."""

from pathlib import Path

from mgmp_planner import Request, joint_goal, load_robot, load_scene, plan
from mgmp_planner.trajectory_files import save_trajectory

here = Path(__file__).parent
robot = load_robot(here / "maze.urdf")  # or an SRDF and limits as well, or a MoveIt configuration package's folder
group = next(iter(robot.groups))
scene = load_scene(robot, here / "maze_scene.yaml")

response = plan(scene, Request(group, joint_goal({"x": 4.7, "y": 4.7}), start={"x": 0.3, "y": 0.3}))
if not response:
    raise SystemExit(response.message)

save_trajectory("maze.yaml", response.trajectory)
save_trajectory("maze.csv", response.trajectory, rate=100)
print(f"group {group!r} travels {response.trajectory.length:.2f} m; wrote maze.yaml and maze.csv")
