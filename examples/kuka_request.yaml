# A moveit_msgs/MotionPlanRequest: carry the flange from one side of the crate to the other.
group_name: arm
allowed_planning_time: 5.0
start_state:
  joint_state:
    name: [lbr_A1, lbr_A2, lbr_A3, lbr_A4, lbr_A5, lbr_A6, lbr_A7]
    position: [-0.9, 0.85, 0.0, -1.4, 0.0, 0.9, 0.0]
goal_constraints:
  - joint_constraints:
      - {joint_name: lbr_A1, position: 0.9}
      - {joint_name: lbr_A2, position: 0.85}
      - {joint_name: lbr_A3, position: 0.0}
      - {joint_name: lbr_A4, position: -1.4}
      - {joint_name: lbr_A5, position: 0.0}
      - {joint_name: lbr_A6, position: 0.9}
      - {joint_name: lbr_A7, position: 0.0}
