# The arm limits are those of MoveIt's Baxter configuration, well under the speeds in the URDF.
default_velocity_scaling_factor: 0.1
default_acceleration_scaling_factor: 0.1

joint_limits:
  left_s0: {has_velocity_limits: true, max_velocity: 0.75, has_acceleration_limits: true, max_acceleration: 2.0}
  left_s1: {has_velocity_limits: true, max_velocity: 0.75, has_acceleration_limits: true, max_acceleration: 2.0}
  left_e0: {has_velocity_limits: true, max_velocity: 0.75, has_acceleration_limits: true, max_acceleration: 2.0}
  left_e1: {has_velocity_limits: true, max_velocity: 0.75, has_acceleration_limits: true, max_acceleration: 2.0}
  left_w0: {has_velocity_limits: true, max_velocity: 1.0, has_acceleration_limits: true, max_acceleration: 2.0}
  left_w1: {has_velocity_limits: true, max_velocity: 1.0, has_acceleration_limits: true, max_acceleration: 2.0}
  left_w2: {has_velocity_limits: true, max_velocity: 1.0, has_acceleration_limits: true, max_acceleration: 2.0}
  right_s0: {has_velocity_limits: true, max_velocity: 0.75, has_acceleration_limits: true, max_acceleration: 2.0}
  right_s1: {has_velocity_limits: true, max_velocity: 0.75, has_acceleration_limits: true, max_acceleration: 2.0}
  right_e0: {has_velocity_limits: true, max_velocity: 0.75, has_acceleration_limits: true, max_acceleration: 2.0}
  right_e1: {has_velocity_limits: true, max_velocity: 0.75, has_acceleration_limits: true, max_acceleration: 2.0}
  right_w0: {has_velocity_limits: true, max_velocity: 1.0, has_acceleration_limits: true, max_acceleration: 2.0}
  right_w1: {has_velocity_limits: true, max_velocity: 1.0, has_acceleration_limits: true, max_acceleration: 2.0}
  right_w2: {has_velocity_limits: true, max_velocity: 1.0, has_acceleration_limits: true, max_acceleration: 2.0}
  # Cautious choices, not vendor figures.
  head_pan: {has_velocity_limits: true, max_velocity: 1.0, has_acceleration_limits: true, max_acceleration: 2.0}
  l_gripper_l_finger_joint: {has_velocity_limits: true, max_velocity: 0.05, has_acceleration_limits: true, max_acceleration: 0.5}
  l_gripper_r_finger_joint: {has_velocity_limits: true, max_velocity: 0.05, has_acceleration_limits: true, max_acceleration: 0.5}
  r_gripper_l_finger_joint: {has_velocity_limits: true, max_velocity: 0.05, has_acceleration_limits: true, max_acceleration: 0.5}
  r_gripper_r_finger_joint: {has_velocity_limits: true, max_velocity: 0.05, has_acceleration_limits: true, max_acceleration: 0.5}
