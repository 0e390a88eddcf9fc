# A moveit_msgs/MotionPlanRequest: the left gripper leaves one board of the shelf for the can on the board above.
group_name: left_arm
allowed_planning_time: 5.0
num_planning_attempts: 2
start_state:
  joint_state:
    name: [left_s0, left_s1, left_e0, left_e1, left_w0, left_w1, left_w2, right_s0, right_s1, right_e1, right_w1]
    position: [0.2, -0.04, -0.78, 1.42, 0.89, -0.83, 0.34, 0.0, -0.55, 0.75, 1.26]
goal_constraints:
  - position_constraints:
      - link_name: left_gripper
        constraint_region:
          primitives: [{type: sphere, dimensions: [0.001]}]
          primitive_poses: [{position: [1.05, 0.25, 0.45]}]
    orientation_constraints:
      - link_name: left_gripper
        orientation: [0.0, 0.7071068, 0.0, 0.7071068]
        absolute_x_axis_tolerance: 0.01
        absolute_y_axis_tolerance: 0.01
        absolute_z_axis_tolerance: 0.01
