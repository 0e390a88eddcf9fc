"""The shortest program: a robot, an obstacle, joint values to reach, and a timed motion."""

from mgmp_planner import Box, Request, Scene, bundled_robot, joint_goal, plan

robot = bundled_robot("kuka")
home = robot.groups["arm"].states["home"]
scene = Scene(robot, {**home, "lbr_A1": -1.0}).with_object("pillar", Box(0.15, 0.15, 0.8), (0.45, 0.0, 0.4))

response = plan(scene, Request("arm", joint_goal({**home, "lbr_A1": 1.0})))
if not response:
    raise SystemExit(response.message)

motion = response.trajectory
print(f"{response.message} in {1e3 * response.planning_time:.1f} ms: {motion.duration:.2f} s of motion")
print("halfway, the joints are at", motion.at(motion.duration / 2).round(2))
