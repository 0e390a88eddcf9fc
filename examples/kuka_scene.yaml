# A moveit_msgs/PlanningScene: the Kuka on a table, with a crate and a post in its way.
name: kuka_table
world:
  collision_objects:
    - id: table
      primitives: [{type: box, dimensions: [1.4, 1.8, 0.04]}]
      pose: {position: [0.3, 0.0, -0.03]}
    - id: crate
      primitives: [{type: box, dimensions: [0.36, 0.2, 0.5]}]
      pose: {position: [0.6, 0.0, 0.24]}
    - id: post
      primitives: [{type: cylinder, dimensions: [0.9, 0.04]}]
      pose: {position: [0.85, 0.25, 0.44]}
    - id: lamp
      primitives: [{type: sphere, dimensions: [0.1]}]
      pose: {position: [0.6, -0.15, 1.15]}
