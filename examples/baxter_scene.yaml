# A moveit_msgs/PlanningScene: a bookshelf in front of Baxter, whose base is 0.93 m above the floor.
name: baxter_shelf
world:
  collision_objects:
    - id: shelf
      pose: {position: [1.05, 0.3, 0.0]}
      primitives:
        - &board {type: box, dimensions: [0.36, 0.9, 0.02]}
        - *board
        - *board
        - *board
        - *board
        - &post {type: box, dimensions: [0.03, 0.03, 1.7]}
        - *post
        - *post
        - *post
      primitive_poses:
        - position: [0.0, 0.0, -0.8]
        - position: [0.0, 0.0, -0.42]
        - position: [0.0, 0.0, -0.04]
        - position: [0.0, 0.0, 0.34]
        - position: [0.0, 0.0, 0.72]
        - position: [-0.18, -0.45, -0.08]
        - position: [-0.18, 0.45, -0.08]
        - position: [0.18, -0.45, -0.08]
        - position: [0.18, 0.45, -0.08]
    - id: can
      pose: {position: [1.13, 0.25, 0.42]}
      primitives: [{type: cylinder, dimensions: [0.14, 0.033]}]
    - id: carton
      pose: {position: [1.08, 0.02, 0.45]}
      primitives: [{type: box, dimensions: [0.18, 0.12, 0.2]}]
    - id: jar
      pose: {position: [1.1, 0.3, 0.05]}
      primitives: [{type: cylinder, dimensions: [0.16, 0.05]}]
