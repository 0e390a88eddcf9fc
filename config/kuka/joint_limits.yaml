# Speeds are the iiwa 14 datasheet's, rounded down. The acceleration is the one lbr-stack plans with.
default_velocity_scaling_factor: 0.1
default_acceleration_scaling_factor: 0.1

joint_limits:
  lbr_A1: {has_velocity_limits: true, max_velocity: 1.4835, has_acceleration_limits: true, max_acceleration: 10.0}
  lbr_A2: {has_velocity_limits: true, max_velocity: 1.4835, has_acceleration_limits: true, max_acceleration: 10.0}
  lbr_A3: {has_velocity_limits: true, max_velocity: 1.7453, has_acceleration_limits: true, max_acceleration: 10.0}
  lbr_A4: {has_velocity_limits: true, max_velocity: 1.3089, has_acceleration_limits: true, max_acceleration: 10.0}
  lbr_A5: {has_velocity_limits: true, max_velocity: 2.2689, has_acceleration_limits: true, max_acceleration: 10.0}
  lbr_A6: {has_velocity_limits: true, max_velocity: 2.3561, has_acceleration_limits: true, max_acceleration: 10.0}
  lbr_A7: {has_velocity_limits: true, max_velocity: 2.3561, has_acceleration_limits: true, max_acceleration: 10.0}
