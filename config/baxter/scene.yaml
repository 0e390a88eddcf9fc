# The sample scene of baxter.launch.py: a moveit_msgs/PlanningScene.
world:
  collision_objects:
    - {id: table, primitives: [{type: box, dimensions: [0.7, 1.6, 0.04]}], pose: {position: [0.85, 0.0, -0.2]}}
    - id: shelf
      pose: {position: [0.95, 0.55, -0.18]}
      primitives:
        - {type: box, dimensions: [0.3, 0.02, 0.6]}
        - {type: box, dimensions: [0.3, 0.02, 0.6]}
        - {type: box, dimensions: [0.3, 0.46, 0.02]}
        - {type: box, dimensions: [0.3, 0.46, 0.02]}
      primitive_poses:
        - {position: [0.0, -0.24, 0.3]}
        - {position: [0.0, 0.24, 0.3]}
        - {position: [0.0, 0.0, 0.28]}
        - {position: [0.0, 0.0, 0.59]}
    - {id: crate, primitives: [{type: box, dimensions: [0.25, 0.2, 0.3]}], pose: {position: [0.8, -0.5, -0.03]}}
