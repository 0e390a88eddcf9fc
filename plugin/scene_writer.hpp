// Writes a planning scene for the node. Of the world's objects, only those that have changed since the last one travel.
// The node's half is mgmp_planner/ros/kept_worlds.py.
#pragma once

#include <moveit/planning_scene/planning_scene.hpp>
#include <octomap_msgs/conversions.h>
#include <tf2_eigen/tf2_eigen.hpp>

#include <algorithm>
#include <map>
#include <mutex>
#include <random>
#include <stdexcept>
#include <string>

namespace mgmp_planner
{
inline constexpr char WORLD_LABEL[] = "mgmp_planner/world/1";

// A part of the scene that no message can hold. MoveIt's own writer would leave it out.
struct UnsupportedScene : std::runtime_error
{
  using std::runtime_error::runtime_error;
};

class SceneWriter
{
public:
  // The scene's name says which world the objects are laid over, and what the result is called. World 0 is empty.
  moveit_msgs::msg::PlanningScene write(const planning_scene::PlanningScene& scene, bool afresh)
  {
    auto message = withoutWorld(scene);
    writeOctomap(scene, message.world.octomap);
    std::scoped_lock lock(mutex_);
    if (afresh)
      sent_.clear();
    const auto base = sent_.empty() ? 0 : serial_;
    message.world.collision_objects = changes(scene);
    if (base == 0 || !message.world.collision_objects.empty())
      ++serial_;
    for (const auto& change : message.world.collision_objects)
    {
      sent_.erase(change.id);
      if (change.operation != Change::REMOVE)
        sent_.emplace(change.id, *scene.getWorld()->getObject(change.id));
    }
    message.name = WORLD_LABEL + (' ' + client_ + ' ' + std::to_string(base) + ' ' + std::to_string(serial_));
    return message;
  }

private:
  using Object = collision_detection::World::Object;
  using Change = moveit_msgs::msg::CollisionObject;

  // Without padding and scale that do nothing: Python pays for every part that it reads.
  static moveit_msgs::msg::PlanningScene withoutWorld(const planning_scene::PlanningScene& scene)
  {
    using Parts = moveit_msgs::msg::PlanningSceneComponents;
    Parts parts;
    parts.components = Parts::TRANSFORMS | Parts::ROBOT_STATE_ATTACHED_OBJECTS | Parts::ALLOWED_COLLISION_MATRIX |
                       Parts::LINK_PADDING_AND_SCALING;
    moveit_msgs::msg::PlanningScene message;
    scene.getPlanningSceneMsg(message, parts);
    const auto drop = [](auto& list, auto idle) {
      list.erase(std::remove_if(list.begin(), list.end(), idle), list.end());
    };
    drop(message.link_padding, [](const auto& entry) { return entry.padding == 0.0; });
    drop(message.link_scale, [](const auto& entry) { return entry.scale == 1.0; });
    for (const auto& held : message.robot_state.attached_collision_objects)
      requireWhole(held.object, scene.getCurrentState().getAttachedBody(held.object.id)->getShapes().size());
    return message;
  }

  // Each time, since a sensor changes the tree in place. The binary encoding is a twentieth of MoveIt's usual one.
  static void writeOctomap(const planning_scene::PlanningScene& scene, octomap_msgs::msg::OctomapWithPose& message)
  {
    const auto map = scene.getWorld()->getObject(planning_scene::PlanningScene::OCTOMAP_NS);
    if (!map)
      return;
    const auto* shape = map->shapes_.size() == 1 ? dynamic_cast<const shapes::OcTree*>(map->shapes_[0].get()) : nullptr;
    if (!shape || !octomap_msgs::binaryMapToMsg(*shape->octree, message.octomap))
      throw UnsupportedScene("the octomap is not one OcTree");
    message.origin = tf2::toMsg(map->pose_ * map->shape_poses_[0]);
  }

  static void requireWhole(const Change& message, std::size_t shapes)
  {
    if (message.primitives.size() + message.meshes.size() + message.planes.size() != shapes)
      throw UnsupportedScene("object '" + message.id + "' has a shape that is no primitive, mesh or plane");
  }

  // Shapes never change, but MoveIt changes poses in place, so they are compared by value.
  static bool sameButForPose(const Object& a, const Object& b)
  {
    const auto same_pose = [](const auto& x, const auto& y) { return x.matrix() == y.matrix(); };
    const auto same_frame = [&](const auto& x, const auto& y) {
      return x.first == y.first && same_pose(x.second, y.second);
    };
    return a.shapes_ == b.shapes_ &&
           std::equal(a.shape_poses_.begin(), a.shape_poses_.end(), b.shape_poses_.begin(), same_pose) &&
           std::equal(a.subframe_poses_.begin(), a.subframe_poses_.end(), b.subframe_poses_.begin(),
                      b.subframe_poses_.end(), same_frame);
  }

  std::vector<Change> changes(const planning_scene::PlanningScene& scene) const
  {
    std::vector<Change> found;
    for (const auto& [id, object] : sent_)
      if (!scene.getWorld()->hasObject(id))
        found.emplace_back().set__id(id).set__operation(Change::REMOVE);
    for (const auto& [id, object] : *scene.getWorld())
    {
      const auto old = sent_.find(id);
      const bool known = old != sent_.end() && sameButForPose(old->second, *object);
      if (id == scene.OCTOMAP_NS || (known && old->second.pose_.matrix() == object->pose_.matrix()))
        continue;
      auto& change = found.emplace_back();
      scene.getCollisionObjectMsg(change, id);
      requireWhole(change, object->shapes_.size());
      if (known && change.subframe_names.empty())  // a move with every pose gives just what adding it again would
        change.set__operation(Change::MOVE).set__meshes({});
    }
    return found;
  }

  const std::string client_ = std::to_string(std::random_device()()) + '-' + std::to_string(std::random_device()());
  std::mutex mutex_;
  std::map<std::string, Object> sent_;
  std::uint64_t serial_ = 0;
};
}  // namespace mgmp_planner
