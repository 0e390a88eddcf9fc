"""From a scene and a request to what a planner needs: a space, a start and goal states."""
