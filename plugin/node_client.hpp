// Talks to the mgmp_planner node. Every wait has a deadline.
#pragma once

#include "scene_writer.hpp"

#include <moveit/planning_scene/planning_scene.hpp>
#include <moveit_msgs/action/move_group.hpp>
#include <moveit_msgs/srv/query_planner_interfaces.hpp>
#include <rclcpp/rclcpp.hpp>
#include <rclcpp_action/rclcpp_action.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

namespace mgmp_planner
{
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Codes = moveit_msgs::msg::MoveItErrorCodes;
using MoveGroup = moveit_msgs::action::MoveGroup;
using Query = moveit_msgs::srv::QueryPlannerInterfaces;

inline MoveGroup::Result failure(int code, const std::string& message)
{
  MoveGroup::Result result;
  result.error_code.set__val(code).set__message(message).set__source("mgmp_planner");
  return result;
}

class NodeClient
{
public:
  // The clients get a callback group and an executor of their own, because the host's is busy asking us to plan.
  NodeClient(const rclcpp::Node::SharedPtr& host, const std::string& name, std::vector<std::string> planner_ids)
    : name_(rclcpp::expand_topic_or_service_name(name, host->get_name(), host->get_namespace()))
    , context_(host->get_node_base_interface()->get_context())
    , group_(host->create_callback_group(rclcpp::CallbackGroupType::MutuallyExclusive, false))
    , action_(rclcpp_action::create_client<MoveGroup>(host, name_ + "/move_action", group_))
    , query_(host->create_client<Query>(name_ + "/query_planner_interface", rclcpp::ServicesQoS(), group_))
    , planner_ids_(std::move(planner_ids))
  {
    executor_.add_callback_group(group_, host->get_node_base_interface());
    spinner_ = std::thread([this] {
      while (!closing_ && context_->is_valid())
        executor_.spin_once(200ms);
    });
  }

  ~NodeClient()
  {
    closing_ = true;
    spinner_.join();
  }

  // The node's ids; while it does not answer, those it last gave or else the configured ones.
  std::vector<std::string> plannerIds()
  {
    std::scoped_lock lock(ids_mutex_);
    if (query_->service_is_ready())
    {
      auto reply = query_->async_send_request(std::make_shared<Query::Request>());
      if (reply.wait_for(1s) != std::future_status::ready)
        query_->remove_pending_request(reply);
      else if (const auto interfaces = reply.get()->planner_interfaces; !interfaces.empty())
        planner_ids_ = interfaces.front().planner_ids;
    }
    return planner_ids_;
  }

  MoveGroup::Result plan(const planning_scene::PlanningScene& scene, const moveit_msgs::msg::MotionPlanRequest& request,
                         const std::atomic<bool>& stop)
  {
    const Seconds allowed(std::min(request.allowed_planning_time, LONGEST_PLAN));
    const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(allowed);
    if (!action_->wait_for_action_server(std::min(allowed, DISCOVERY)))
      return failure(Codes::COMMUNICATION_FAILURE,
                     "the node " + name_ +
                         " is not running, or is still starting; start it with: "
                         "ros2 launch mgmp_planner mgmp_node.launch.py");

    const auto attempt = [&](bool afresh) {
      MoveGroup::Goal goal;
      goal.request = request;
      goal.planning_options.plan_only = true;
      goal.planning_options.planning_scene_diff = scenes_.write(scene, afresh);
      // The node stops a little early, so that its own reason arrives in time.
      const Seconds left = deadline - Clock::now() - std::min(allowed / 5, REPLY);
      goal.request.allowed_planning_time = std::max(left.count(), 1e-6);
      return send(goal, deadline, stop);
    };
    try
    {
      const auto result = attempt(false);
      return result.error_code.val == Codes::SENSOR_INFO_STALE ? attempt(true) : result;
    }
    catch (const UnsupportedScene& error)
    {
      return failure(Codes::FAILURE, error.what());
    }
  }

private:
  static constexpr double LONGEST_PLAN = 1e6;  // keeps the deadline within the clock's range
  static constexpr Seconds DISCOVERY{ 0.5 }, REPLY{ 0.05 };

  MoveGroup::Result send(const MoveGroup::Goal& goal, Clock::time_point deadline, const std::atomic<bool>& stop)
  {
    MoveGroup::Result reason;
    const auto arrives = [&](const auto& future) {
      while (future.wait_until(std::min(deadline, Clock::now() + 20ms)) != std::future_status::ready)
      {
        if (stop || !context_->is_valid())
          reason = failure(Codes::PREEMPTED, "planning was stopped");
        else if (!action_->action_server_is_ready())
          reason = failure(Codes::COMMUNICATION_FAILURE, "the node " + name_ + " went away while planning");
        else if (Clock::now() >= deadline)
          reason = failure(Codes::TIMED_OUT, "the node " + name_ + " did not answer within allowed_planning_time");
        else
          continue;
        return false;
      }
      return true;
    };

    const auto accepted = action_->async_send_goal(goal);
    if (!arrives(accepted))
      return reason;
    const auto handle = accepted.get();
    if (!handle)
      return failure(Codes::COMMUNICATION_FAILURE, "the node " + name_ + " rejected the request; see its log");
    const auto finished = action_->async_get_result(handle);
    if (arrives(finished))
      return *finished.get().result;
    try
    {
      if (context_->is_valid())
        action_->async_cancel_goal(handle);
    }
    catch (const rclcpp_action::exceptions::UnknownGoalHandleError&)
    {
      // It finished in the meantime.
    }
    return reason;
  }

  const std::string name_;
  const rclcpp::Context::SharedPtr context_;
  const rclcpp::CallbackGroup::SharedPtr group_;
  const rclcpp_action::Client<MoveGroup>::SharedPtr action_;
  const rclcpp::Client<Query>::SharedPtr query_;
  std::mutex ids_mutex_;
  std::vector<std::string> planner_ids_;
  SceneWriter scenes_;
  rclcpp::executors::SingleThreadedExecutor executor_;
  std::atomic<bool> closing_{ false };
  std::thread spinner_;
};
}  // namespace mgmp_planner
