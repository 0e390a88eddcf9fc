# For kroshu's kuka_drivers, with the description and joint names of kuka_robot_descriptions. See docs/controllers.md.
moveit_controller_manager: moveit_simple_controller_manager/MoveItSimpleControllerManager

moveit_simple_controller_manager:
  controller_names: [joint_trajectory_controller]

  joint_trajectory_controller:
    type: FollowJointTrajectory
    action_ns: follow_joint_trajectory
    default: true
    joints: [joint_1, joint_2, joint_3, joint_4, joint_5, joint_6, joint_7]
