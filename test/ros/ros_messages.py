"""Messages as a client builds them, and the core types that the oracle needs to judge the replies."""

import numpy as np
from geometry_msgs.msg import Point, Pose
from moveit_msgs.action import MoveGroup
from moveit_msgs.msg import CollisionObject, Constraints, JointConstraint, MotionPlanRequest, PlanningScene
from moveit_msgs.srv import GetMotionPlan
from oracle import faults
from shape_msgs.msg import SolidPrimitive

from mgmp_planner import Box, Request, Scene, Trajectory, joint_goal

PLAN, MOVE = "mgmp_planner/plan_kinematic_path", "mgmp_planner/move_action"
JOINTS = [f"lbr_A{i}" for i in range(1, 8)]
START = dict(zip(JOINTS, [-1.0, 0.9, 0.0, -1.0, 0.0, 0.6, 0.0], strict=True))
GOAL = START | {"lbr_A1": 1.0}
POST = (0.1, 0.1, 0.7), (0.65, 0.0, 0.35)  # size and centre; it blocks the straight way from START to GOAL


def box(name, size, centre):
    message = CollisionObject(id=name, pose=Pose(position=Point(x=centre[0], y=centre[1], z=centre[2])))
    message.primitives = [SolidPrimitive(type=SolidPrimitive.BOX, dimensions=size)]
    return message


def scene_message(*objects, positions=None, is_diff=False):
    message = PlanningScene(is_diff=is_diff)
    message.world.collision_objects = list(objects)
    message.robot_state.is_diff = is_diff
    message.robot_state.joint_state.name = list(positions or ())
    message.robot_state.joint_state.position = list((positions or {}).values())
    return message


def request_message(goal=GOAL, start=START, group="arm", planner="rrt_connect", seconds=10.0, **fields):
    message = MotionPlanRequest(group_name=group, planner_id=planner, allowed_planning_time=seconds, **fields)
    message.start_state.is_diff = True
    message.start_state.joint_state.name = list(start or ())
    message.start_state.joint_state.position = list((start or {}).values())
    joints = [
        JointConstraint(joint_name=name, position=value, tolerance_above=1e-4, tolerance_below=1e-4, weight=1.0)
        for name, value in goal.items()
    ]
    message.goal_constraints = [Constraints(joint_constraints=joints)]
    return message


def move_goal(request, scene=None, plan_only=True):
    goal = MoveGroup.Goal(request=request)
    goal.planning_options.plan_only = plan_only
    goal.planning_options.planning_scene_diff = scene or PlanningScene()
    return goal


def ask(trial, request):
    return trial.call(GetMotionPlan, PLAN, GetMotionPlan.Request(motion_plan_request=request)).motion_plan_response


def as_trajectory(message):
    points = message.points
    times = np.array([point.time_from_start.sec * 10**9 + point.time_from_start.nanosec for point in points])
    knots = np.array([(point.positions, point.velocities, point.accelerations) for point in points])
    return Trajectory(tuple(message.joint_names), times, knots)


def with_boxes(robot, positions, *boxes):
    scene = Scene(robot, positions)
    for index, (size, centre) in enumerate(boxes):
        scene = scene.with_object(f"box{index}", Box(*size), centre)
    return scene


def motion_faults(robot, message, *boxes, start=START, goal=GOAL, group="arm"):
    return faults(with_boxes(robot, start, *boxes), Request(group, joint_goal(goal)), as_trajectory(message))


def assert_code(reply, code, *words):
    assert reply.error_code.val == code, reply.error_code
    assert all(word in reply.error_code.message for word in words), reply.error_code.message
