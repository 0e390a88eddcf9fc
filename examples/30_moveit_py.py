"""moveit_py chooses the `mgmp` pipeline and one of its planners, and moves the simulated Kuka.

It needs ROS 2 with MoveIt, and this running:  ros2 launch mgmp_planner kuka.launch.py
"""

import os
import sys
import tempfile
from pathlib import Path

from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from moveit.planning import MoveItPy, PlanRequestParameters
from std_msgs.msg import Header

from mgmp_planner.bringup.parameters import pipeline_parameters, write_parameter_file
from mgmp_planner.bringup.stack import make_stack

# For your own robot, MoveItConfigsBuilder(...).moveit_cpp(...).to_dict() gives the same parameters.
stack = make_stack("kuka", {})
parameters = stack.description.parameters() | stack.execution | pipeline_parameters(["mgmp", "ompl"])
parameters["planning_pipelines"] = {"pipeline_names": ["mgmp", "ompl"]}
parameters["plan_request_params"] = {
    "planning_pipeline": "mgmp",
    "planner_id": "auto",
    "planning_time": 5.0,
    "planning_attempts": 1,
    "max_velocity_scaling_factor": 0.5,
    "max_acceleration_scaling_factor": 0.5,
}
with tempfile.TemporaryDirectory() as folder:
    file = write_parameter_file(Path(folder, "moveit_py.yaml"), {"/**": parameters})
    moveit = MoveItPy("moveit_py", launch_params_filepaths=[str(file)], provide_planning_service=False)
moveit.get_planning_scene_monitor().request_planning_scene_state("get_planning_scene")  # move_group's objects

above_the_crate = Pose(position=Point(x=0.35, y=0.62, z=0.35), orientation=Quaternion(y=1.0, w=0.0))
arm = moveit.get_planning_component("arm")
arm.set_start_state_to_current_state()
arm.set_goal_state(
    pose_stamped_msg=PoseStamped(header=Header(frame_id="world"), pose=above_the_crate), pose_link="lbr_link_ee"
)
choice = PlanRequestParameters(moveit, "plan_request_params")
choice.planning_pipeline, choice.planner_id = "mgmp", "trajopt"
result = arm.plan(single_plan_parameters=choice)
print(result.error_code.message)
done = bool(result) and bool(moveit.execute(result.trajectory, controllers=[]))
print("arrived" if done else "failed")

sys.stdout.flush()
os._exit(0 if done else 1)  # moveit_py crashes if the interpreter shuts down in the usual way
