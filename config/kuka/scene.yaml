# The sample scene of kuka.launch.py: a moveit_msgs/PlanningScene.
world:
  collision_objects:
    - {id: table, primitives: [{type: box, dimensions: [1.4, 1.8, 0.04]}], pose: {position: [0.3, 0.0, -0.03]}}
    - {id: divider, primitives: [{type: box, dimensions: [0.45, 0.04, 0.55]}], pose: {position: [0.62, 0.28, 0.265]}}
    - {id: crate, primitives: [{type: box, dimensions: [0.25, 0.25, 0.2]}], pose: {position: [0.35, 0.62, 0.09]}}
    - {id: post, primitives: [{type: cylinder, dimensions: [0.9, 0.04]}], pose: {position: [0.5, -0.4, 0.44]}}
