# A moveit_msgs/PlanningScene: six blocks for maze.urdf to find its way between.
world:
  collision_objects:
    - {id: a, pose: {position: [1.2, 1.3, 0]}, primitives: &block [{type: box, dimensions: [1, 1, 1]}]}
    - {id: b, pose: {position: [2.5, 2.4, 0]}, primitives: *block}
    - {id: c, pose: {position: [3.8, 3.7, 0]}, primitives: *block}
    - {id: d, pose: {position: [1.1, 3.0, 0]}, primitives: *block}
    - {id: e, pose: {position: [3.4, 1.0, 0]}, primitives: *block}
    - {id: f, pose: {position: [2.4, 4.1, 0]}, primitives: *block}
