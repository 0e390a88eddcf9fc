# The `mgmp` pipeline. Copy this file into the config folder of your MoveIt configuration package.
planning_plugins:
  - mgmp_planner/MGMPPlanner

# No request adapters: the node does their work, and they would drop the reason for a refusal.
# Add no adapter that retimes or smooths: it would replace the certified curve with one that nobody has checked.
response_adapters:
  - default_planning_response_adapters/ValidateSolution
  - default_planning_response_adapters/DisplayMotionPath

# The node's name, relative to move_group's namespace.
node: mgmp_planner
# Listed until the node answers with its own ids, since RViz asks only when it starts.
planner_ids: [auto, mgmp, chomp, stomp, trajopt, rrt_connect, cartesian]
