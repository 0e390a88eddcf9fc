"""One request for CHOMP, STOMP and TrajOpt. Each response says which start worked."""

from mgmp_planner import Box, Request, Scene, bundled_robot, joint_goal, plan

scene = Scene(bundled_robot("kuka"), {"lbr_A1": -1.0, "lbr_A2": 0.5, "lbr_A4": -1.6, "lbr_A6": 1.0})
scene = scene.with_object("crate", Box(0.3, 0.2, 0.5), (0.6, 0.0, 0.25))
goal = joint_goal({**scene.positions, "lbr_A1": 1.0})

for planner in ("chomp", "stomp", "trajopt"):
    response = plan(scene, Request("arm", goal, planner=planner))
    assert response, response.message
    print(f"{response.message}: {response.trajectory}")
