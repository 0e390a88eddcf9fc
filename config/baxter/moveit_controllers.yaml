moveit_controller_manager: moveit_simple_controller_manager/MoveItSimpleControllerManager

# For a real Baxter, whose springs let it sag and settle: these match baxter_streamer's start_tolerance and goal_time.
trajectory_execution:
  allowed_start_tolerance: 0.03
  allowed_goal_duration_margin: 1.5

moveit_simple_controller_manager:
  controller_names: [left_arm_controller, right_arm_controller]

  left_arm_controller:
    type: FollowJointTrajectory
    action_ns: follow_joint_trajectory
    default: true
    joints: [left_s0, left_s1, left_e0, left_e1, left_w0, left_w1, left_w2]

  right_arm_controller:
    type: FollowJointTrajectory
    action_ns: follow_joint_trajectory
    default: true
    joints: [right_s0, right_s1, right_e0, right_e1, right_w0, right_w1, right_w2]
