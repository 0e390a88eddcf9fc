<library path="mgmp_planner_plugin">
  <class name="mgmp_planner/MGMPPlanner" type="mgmp_planner::PlannerManager" base_class_type="planning_interface::PlannerManager">
    <description>Forwards each request, with its scene, to the mgmp_planner node.</description>
  </class>
</library>
