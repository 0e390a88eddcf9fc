# Built and installed by setup.py, under colcon.
cmake_minimum_required(VERSION 3.22)
project(mgmp_planner_plugin LANGUAGES C CXX)

find_package(moveit_core REQUIRED)
find_package(moveit_msgs REQUIRED)
find_package(octomap_msgs REQUIRED)
find_package(pluginlib REQUIRED)
find_package(rclcpp_action REQUIRED)
find_package(tf2_eigen REQUIRED)

add_library(mgmp_planner_plugin SHARED planner_manager.cpp)
target_compile_features(mgmp_planner_plugin PRIVATE cxx_std_17)
target_compile_options(mgmp_planner_plugin PRIVATE -Wall -Wextra)
target_link_libraries(mgmp_planner_plugin PRIVATE
  moveit_core::moveit_planning_interface
  moveit_core::moveit_planning_scene
  pluginlib::pluginlib
  rclcpp_action::rclcpp_action
  tf2_eigen::tf2_eigen
  ${moveit_msgs_TARGETS}
  ${octomap_msgs_TARGETS})

# pluginlib's own export macro needs an ament_cmake package, so the index entry is written here.
file(WRITE ${CMAKE_BINARY_DIR}/index/mgmp_planner "share/mgmp_planner/plugin.xml\n")
install(TARGETS mgmp_planner_plugin LIBRARY DESTINATION lib)
install(FILES plugin.xml DESTINATION share/mgmp_planner)
install(FILES ${CMAKE_BINARY_DIR}/index/mgmp_planner
  DESTINATION share/ament_index/resource_index/moveit_core__pluginlib__plugin)
