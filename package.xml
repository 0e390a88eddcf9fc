<?xml version="1.0"?>
<package format="3">
  <name>mgmp_planner</name>
  <version>0.1.0</version>
  <description>Certified, timed arm motions for ROS 2 and MoveIt, on a CPU</description>
  <maintainer email="maintainers@example.com">The mgmp_planner maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-numba</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>urdfdom_py</exec_depend>
  <exec_depend>xacro</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
