"""A planner in a few lines. It only proposes paths: each is smoothed, timed and certified, or passed over."""

import numpy as np

from mgmp_planner import Box, Request, Scene, bundled_robot, joint_goal, plan, register_planner


def one_via_point(problem):
    start, goal, space = problem.start, problem.goals[0], problem.space
    while True:
        problem.budget.check()
        via = problem.rng.normal((start + goal) / 2, 0.5).clip(space.lower, space.upper)
        if problem.looks_free(path := np.array([start, via, goal])):
            yield path


register_planner("one_via_point", one_via_point)
scene = Scene(bundled_robot("kuka"), {"lbr_A1": -1.0, "lbr_A2": 0.5, "lbr_A4": -1.6, "lbr_A6": 1.0})
scene = scene.with_object("crate", Box(0.3, 0.2, 0.5), (0.6, 0.0, 0.25))
response = plan(scene, Request("arm", joint_goal({**scene.positions, "lbr_A1": 1.0}), planner="one_via_point"))
assert response, response.message
print(f"{response.message}: {response.trajectory}")
