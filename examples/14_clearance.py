"""A clearance is a rule: it is proved along the whole motion, at the price of a longer one."""

from mgmp_planner import Cylinder, Request, Scene, Settings, bundled_robot, joint_goal, plan

scene = Scene(bundled_robot("kuka"), {"lbr_A1": -1.0, "lbr_A2": 0.5, "lbr_A4": -1.6, "lbr_A6": 1.0})
scene = scene.with_object("vase", Cylinder(0.5, 0.06), (0.58, 0.0, 0.25))
request = Request("arm", joint_goal({**scene.positions, "lbr_A1": 1.0}), planner="trajopt")

for clearance in (0.0, 0.05, 0.15):
    response = plan(scene, request, Settings(clearance=clearance))
    assert response, response.message
    print(f"{100 * clearance:.0f} cm from the vase: {response.trajectory}")
