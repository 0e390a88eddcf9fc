// Python takes far longer to receive a mesh than to plan, so a mesh that the node has seen travels as a key.
// The node's half is mgmp_planner/ros/mesh_keys.py.
#pragma once

#include <moveit_msgs/action/move_group.hpp>

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace mgmp_planner
{
using MeshKeys = std::set<std::string>;
inline constexpr char MESH_DATABASE[] = "mgmp_planner/meshes/1";

template <typename T>
std::string fingerprint(const std::vector<T>& rows)
{
  const std::string_view bytes(reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof(T));
  return std::to_string(rows.size()) + ':' + std::to_string(std::hash<std::string_view>{}(bytes)) + ';';
}

// Labels each object that has meshes with a key for their content, and drops the meshes whose key is `known`.
inline MeshKeys replaceKnownMeshes(moveit_msgs::action::MoveGroup::Goal& goal, const MeshKeys& known)
{
  MeshKeys used;
  const auto label = [&](moveit_msgs::msg::CollisionObject& object) {
    if (object.meshes.empty())
      return;
    object.type.db = MESH_DATABASE;
    object.type.key.clear();
    for (const auto& mesh : object.meshes)
      object.type.key += fingerprint(mesh.vertices) + fingerprint(mesh.triangles);
    used.insert(object.type.key);
    if (known.count(object.type.key))
      object.meshes.clear();
  };
  auto& scene = goal.planning_options.planning_scene_diff;
  for (auto& object : scene.world.collision_objects)
    label(object);
  for (auto* state : { &scene.robot_state, &goal.request.start_state })
    for (auto& attached : state->attached_collision_objects)
      label(attached.object);
  return used;
}
}  // namespace mgmp_planner
