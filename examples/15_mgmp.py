"""MGMP draws candidate routes from its prior and mends them. A watcher sees each step."""

from mgmp_planner import Box, Request, Scene, bundled_robot, joint_goal, plan

scene = Scene(bundled_robot("kuka"), {"lbr_A1": -1.0, "lbr_A2": 0.5, "lbr_A4": -1.6, "lbr_A6": 1.0})
scene = scene.with_object("wall", Box(0.5, 0.05, 0.9), (0.6, 0.0, 0.45))
request = Request("arm", joint_goal({**scene.positions, "lbr_A1": 1.0}), planner="mgmp", attempts=2)


def show(progress):
    print(f"{progress.step}: {len(progress.paths)} routes, the best of which costs {progress.costs.min():.2f}")


response = plan(scene, request, watcher=show)
assert response, response.message
print(response.message, response.trajectory)
