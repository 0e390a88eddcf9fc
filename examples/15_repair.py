"""Something lands in the way of a planned motion. Repair changes the route only as far as it must."""

from mgmp_planner import Request, Scene, Sphere, bundled_robot, joint_goal, plan, repair

scene = Scene(bundled_robot("kuka"), {"lbr_A1": -1.5, "lbr_A2": 0.5, "lbr_A4": -1.6, "lbr_A6": 1.0})
old = plan(scene, Request("arm", joint_goal({**scene.positions, "lbr_A1": 1.5}))).trajectory

response = repair(scene.with_object("ball", Sphere(0.1), (0.56, 0.0, 0.45)), old)
assert response, response.message
print(f"before: {old}\nafter:  {response.trajectory}")
