"""An optimiser starts from a seed, and then from its last answer while the scene drifts."""

from mgmp_planner import Box, Request, Scene, Seed, Settings, bundled_robot, joint_goal, plan

scene = Scene(bundled_robot("kuka"), {"lbr_A1": -1.0, "lbr_A2": 0.5, "lbr_A4": -1.6, "lbr_A6": 1.0})
scene = scene.with_object("crate", Box(0.3, 0.2, 0.5), (0.6, 0.0, 0.25))
goal = joint_goal({**scene.positions, "lbr_A1": 1.0})
overhead = Seed(list(scene.positions), [[0.0, 0.0, 0.0, -1.0, 0.0, 1.0, 0.0]])  # start and goal are added
settings = Settings(starts="seed,last,line,guesses,sampler")

for cycle in range(4):
    scene = scene.with_object_moved("crate", (0.6, 0.0, 0.25 + 0.02 * cycle))
    response = plan(scene, Request("arm", goal, planner="chomp", seeds=[] if cycle else [overhead]), settings)
    assert response, response.message
    print(f"{response.message}: {response.trajectory}")
