# Speeds are the iiwa 14 datasheet's, rounded down. The acceleration is the one lbr-stack plans with.
default_velocity_scaling_factor: 0.1
default_acceleration_scaling_factor: 0.1

joint_limits:
  left_A1: {has_velocity_limits: true, max_velocity: 1.4835, has_acceleration_limits: true, max_acceleration: 10.0}
  left_A2: {has_velocity_limits: true, max_velocity: 1.4835, has_acceleration_limits: true, max_acceleration: 10.0}
  left_A3: {has_velocity_limits: true, max_velocity: 1.7453, has_acceleration_limits: true, max_acceleration: 10.0}
  left_A4: {has_velocity_limits: true, max_velocity: 1.3089, has_acceleration_limits: true, max_acceleration: 10.0}
  left_A5: {has_velocity_limits: true, max_velocity: 2.2689, has_acceleration_limits: true, max_acceleration: 10.0}
  left_A6: {has_velocity_limits: true, max_velocity: 2.3561, has_acceleration_limits: true, max_acceleration: 10.0}
  left_A7: {has_velocity_limits: true, max_velocity: 2.3561, has_acceleration_limits: true, max_acceleration: 10.0}
  right_A1: {has_velocity_limits: true, max_velocity: 1.4835, has_acceleration_limits: true, max_acceleration: 10.0}
  right_A2: {has_velocity_limits: true, max_velocity: 1.4835, has_acceleration_limits: true, max_acceleration: 10.0}
  right_A3: {has_velocity_limits: true, max_velocity: 1.7453, has_acceleration_limits: true, max_acceleration: 10.0}
  right_A4: {has_velocity_limits: true, max_velocity: 1.3089, has_acceleration_limits: true, max_acceleration: 10.0}
  right_A5: {has_velocity_limits: true, max_velocity: 2.2689, has_acceleration_limits: true, max_acceleration: 10.0}
  right_A6: {has_velocity_limits: true, max_velocity: 2.3561, has_acceleration_limits: true, max_acceleration: 10.0}
  right_A7: {has_velocity_limits: true, max_velocity: 2.3561, has_acceleration_limits: true, max_acceleration: 10.0}
