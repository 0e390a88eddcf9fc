# The sample scene of dual_kuka.launch.py: a moveit_msgs/PlanningScene.
world:
  collision_objects:
    - {id: table, primitives: [{type: box, dimensions: [2.4, 1.8, 0.04]}], pose: {position: [0.2, 0.0, -0.03]}}
    - {id: crate, primitives: [{type: box, dimensions: [0.3, 0.3, 0.35]}], pose: {position: [0.0, 0.55, 0.165]}}
    - {id: post, primitives: [{type: cylinder, dimensions: [0.9, 0.04]}], pose: {position: [0.0, -0.45, 0.44]}}
