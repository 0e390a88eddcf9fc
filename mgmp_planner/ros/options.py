"""The planner node's parameters, other than the settings that it shares with Python and the command line."""

from dataclasses import dataclass

from ..settings import option


@dataclass(frozen=True)
class Options:
    robot: str = option("", "A bundled robot: baxter, kuka or dual_kuka.", fixed=True)
    urdf: str = option("", "A URDF or xacro file. With neither this nor `robot`, move_group's is used.", fixed=True)
    srdf: str = option("", "The robot's SRDF file.", fixed=True)
    joint_limits: str = option("", "MoveIt's joint_limits.yaml for the robot.", fixed=True)
    controllers: str = option("", "A moveit_controllers.yaml, in place of the robot's or move_group's.", fixed=True)
    move_group: str = option(
        "move_group", "The node whose scene is followed. Empty: start with no objects.", fixed=True
    )
    planners: str = option("", "The planner ids to load and offer, with commas between. Empty: all.", fixed=True)
    workers: int = option(0, "Requests planned at once. 0: one for each core, up to four.", 0, 64, fixed=True)
    queue_size: int = option(32, "Requests that may wait for a worker; more are refused.", 0, 512, fixed=True)
    joint_state_timeout: float = option(1.0, "Seconds after which a joint's measured position is stale.", 0.02, 1e6)
    start_tolerance: float = option(0.01, "How far a start to be executed may lie from the measured state.", 0.0, 0.2)
    path_tolerance: float = option(0.1, "How far a joint may stray from the path before the arm is halted.", 1e-3, 10.0)
    goal_tolerance: float = option(0.02, "How far a joint may end from the motion's last point.", 1e-4, 10.0)
    show_candidates: bool = option(False, "Draw the routes that the planner considered.")
    show_spheres: bool = option(False, "Draw the collision spheres at the start of each plan.")
    save_failures: str = option("", "A folder in which to save each failed problem for `mgmp plan`.")

    def beside_move_group(self, name: str) -> str:
        """One of move_group's topics or services, in its namespace."""
        return name if name.startswith("/") else self.move_group[: self.move_group.rfind("/") + 1] + name
