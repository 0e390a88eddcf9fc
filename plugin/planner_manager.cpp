// MoveIt's planner interface, answered by the mgmp_planner node.
#include "node_client.hpp"

#include <moveit/planning_interface/planning_interface.hpp>
#include <moveit/robot_state/conversions.hpp>
#include <pluginlib/class_list_macros.hpp>

#include <set>

namespace mgmp_planner
{
const std::set<std::string> RETIMING_ADAPTERS{ "AddTimeOptimalParameterization", "AddRuckigTrajectorySmoothing" };

class PlanningContext : public planning_interface::PlanningContext
{
public:
  PlanningContext(const std::string& group, std::shared_ptr<NodeClient> client, std::string refusal)
    : planning_interface::PlanningContext("mgmp", group), client_(std::move(client)), refusal_(std::move(refusal))
  {
  }

  void solve(planning_interface::MotionPlanResponse& response) override
  {
    const auto began = Clock::now();
    auto result =
        refusal_.empty() ? client_->plan(*planning_scene_, request_, stop_) : failure(Codes::FAILURE, refusal_);
    // move_group crashes on a success without points.
    if (result.error_code.val == Codes::SUCCESS && result.planned_trajectory.joint_trajectory.points.empty())
      result = failure(Codes::INVALID_MOTION_PLAN, "the node reported success without a trajectory");

    response.error_code = result.error_code;
    response.planner_id = request_.planner_id.empty() ? "auto" : request_.planner_id;
    response.trajectory = nullptr;
    if (response.error_code)
    {
      // Each waypoint takes the other joints and the attached objects from the start state.
      const auto start = planning_scene_->getCurrentStateUpdated(request_.start_state);
      auto trajectory = std::make_shared<robot_trajectory::RobotTrajectory>(start->getRobotModel(), group_);
      trajectory->setRobotTrajectoryMsg(*start, result.planned_trajectory.joint_trajectory);
      // MoveIt sums durations as doubles and truncates. Half a nanosecond more brings back the certified times.
      if (trajectory->size() > 1)
        trajectory->setWayPointDurationFromPrevious(1, trajectory->getWayPointDurationFromPrevious(1) + 0.5e-9);
      moveit::core::robotStateToRobotStateMsg(*start, response.start_state);
      response.trajectory = trajectory;
    }
    else
    {
      RCLCPP_ERROR(rclcpp::get_logger("mgmp_planner"), "%s", result.error_code.message.c_str());
    }
    response.planning_time = Seconds(Clock::now() - began).count();
  }

  void solve(planning_interface::MotionPlanDetailedResponse& detailed) override
  {
    planning_interface::MotionPlanResponse response;
    solve(response);
    detailed.error_code = response.error_code;
    detailed.planner_id = response.planner_id;
    if (response.trajectory)
    {
      detailed.trajectory.push_back(response.trajectory);
      detailed.description.emplace_back("plan");
      detailed.processing_time.push_back(response.planning_time);
    }
  }

  bool terminate() override
  {
    stop_ = true;
    return true;
  }

  void clear() override
  {
    stop_ = false;
  }

private:
  const std::shared_ptr<NodeClient> client_;
  const std::string refusal_;
  std::atomic<bool> stop_{ false };
};

class PlannerManager : public planning_interface::PlannerManager
{
public:
  bool initialize(const moveit::core::RobotModelConstPtr& /*model*/, const rclcpp::Node::SharedPtr& node,
                  const std::string& parameter_namespace) override
  {
    const auto parameter = [&](const std::string& name, auto fallback) {
      const std::string full = parameter_namespace.empty() ? name : parameter_namespace + '.' + name;
      if (!node->has_parameter(full))
        node->declare_parameter(full, fallback);
      return node->get_parameter_or(full, fallback);
    };
    client_ = std::make_shared<NodeClient>(node, parameter("node", std::string("mgmp_planner")),
                                           parameter("planner_ids", std::vector<std::string>{ "auto" }));
    const std::vector<std::string> none;
    const auto planners = parameter("planning_plugins", none);
    const bool seeds_another = !planners.empty() && planners.back() != "mgmp_planner/MGMPPlanner";
    for (const auto& adapter : seeds_another ? none : parameter("response_adapters", none))
      if (RETIMING_ADAPTERS.count(adapter.substr(adapter.find('/') + 1)))
        refusal_ = "remove " + adapter + " from the pipeline: its motion would not be certified";
    return true;
  }

  std::string getDescription() const override
  {
    return "MGMP";
  }

  void getPlanningAlgorithms(std::vector<std::string>& ids) const override
  {
    ids = client_->plannerIds();
  }

  // Always a context: without one MoveIt reports a bare failure, while solve() can say why.
  planning_interface::PlanningContextPtr getPlanningContext(const planning_scene::PlanningSceneConstPtr& scene,
                                                            const planning_interface::MotionPlanRequest& request,
                                                            Codes& error_code) const override
  {
    auto context = std::make_shared<PlanningContext>(request.group_name, client_, refusal_);
    context->setPlanningScene(scene);
    context->setMotionPlanRequest(request);
    error_code.val = Codes::SUCCESS;
    return context;
  }

  bool canServiceRequest(const planning_interface::MotionPlanRequest& /*request*/) const override
  {
    return true;
  }

private:
  std::shared_ptr<NodeClient> client_;
  std::string refusal_;
};
}  // namespace mgmp_planner

PLUGINLIB_EXPORT_CLASS(mgmp_planner::PlannerManager, planning_interface::PlannerManager)
