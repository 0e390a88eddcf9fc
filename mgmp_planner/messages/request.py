"""Reads a moveit_msgs/MotionPlanRequest."""

import math
from typing import Any

import numpy as np

from ..deadline import in_time
from ..errors import ErrorCode, InputError, context
from ..problem.request import Goal, JointConstraint, OrientationConstraint, PositionConstraint, Request, Seed
from ..scene.scene import Scene
from ..values import field, fields, integer, items, names, number, numbers, text
from .geometry import read_frame, read_quaternion, read_shapes, read_vector
from .state import apply_robot_state, read_joint_state

READING = "reading the request"
RESTING_SPEED = 0.1  # a joint that reports less is at rest: sensors are noisy


def _tolerance(value: Any, what: str) -> float:
    """Clients say "any" with infinity."""
    return math.inf if value in (math.inf, ".inf") else number(value, what)


def _joint(message: Any) -> JointConstraint:
    name, position, below, above, _ = fields(
        message, "a joint constraint", joint_name="", position=0.0, tolerance_below=0.0, tolerance_above=0.0, weight=1.0
    )
    name = text(name, "joint_name")
    return JointConstraint(
        name,
        number(position, f"the position of {name}"),
        _tolerance(below, "tolerance_below"),
        _tolerance(above, "tolerance_above"),
    )


def _position(message: Any) -> PositionConstraint:
    header, link, offset, region, _ = fields(
        message,
        "a position constraint",
        header=None,
        link_name="",
        target_point_offset=None,
        constraint_region=None,
        weight=1.0,
    )
    primitives, primitive_poses, meshes, mesh_poses = fields(
        region, "constraint_region", primitives=(), primitive_poses=(), meshes=(), mesh_poses=()
    )
    shapes = read_shapes("primitive", primitives, primitive_poses) + read_shapes("mesh", meshes, mesh_poses)
    return PositionConstraint(
        text(link, "link_name"), shapes, read_frame(header), read_vector(offset, "target_point_offset")
    )


def _orientation(message: Any) -> OrientationConstraint:
    header, link, orientation, parameterization, _, x, y, z = fields(
        message, "an orientation constraint", header=None, link_name="", orientation=None, parameterization=0,
        weight=1.0, absolute_x_axis_tolerance=0.0, absolute_y_axis_tolerance=0.0, absolute_z_axis_tolerance=0.0,
    )  # fmt: skip
    link, quaternion = text(link, "link_name"), read_quaternion(orientation)
    if abs(math.hypot(*quaternion) - 1) > 1e-3:  # MoveIt would swap it for the identity
        raise InputError(
            f"the orientation asked of {link!r} is not a unit quaternion: its norm is {math.hypot(*quaternion):.4f}"
        )
    tolerances = _tolerance(x, "a tolerance"), _tolerance(y, "a tolerance"), _tolerance(z, "a tolerance")
    return OrientationConstraint(
        link, quaternion, tolerances, read_frame(header), integer(parameterization, "parameterization") == 1
    )


def read_constraints(message: Any, what: str) -> Goal:
    with context(what, ErrorCode.INVALID_GOAL_CONSTRAINTS):
        joints, positions, orientations, visibility, _ = fields(
            message, "a set of constraints", joint_constraints=(), position_constraints=(), orientation_constraints=(),
            visibility_constraints=(), name="",
        )  # fmt: skip
        if len(items(visibility, "visibility_constraints")):
            raise InputError("visibility_constraints are not supported")
        return (
            *map(_joint, items(joints, "joint_constraints")),
            *map(_position, items(positions, "position_constraints")),
            *map(_orientation, items(orientations, "orientation_constraints")),
        )


def _seed(joints: list[str], rows: list[list[float]]) -> Seed:
    if any(len(row) != len(joints) for row in rows):
        raise InputError(f"each point needs a position for each of its {len(joints)} joints")
    return Seed(joints, np.array(rows))


def read_seed(message: Any) -> Seed:
    """From a trajectory_msgs/JointTrajectory."""
    joints, points, _ = fields(message, "a joint trajectory", joint_names=(), points=(), header=None)
    rows = [
        numbers(
            fields(point, "a point", positions=(), velocities=(), accelerations=(), effort=(), time_from_start=None)[0],
            "positions",
        )
        for point in in_time(items(points, "points"), READING)
    ]
    return _seed(names(joints, "joint_names"), rows)


def _seeds(references: Any, waypoints: Any) -> list[Seed]:
    seeds: list[Seed] = []
    for reference in items(references, "reference_trajectories"):
        with context("reference_trajectories"):
            joint, cartesian, _ = fields(
                reference, "an entry", joint_trajectory=(), cartesian_trajectory=(), header=None
            )
            if len(items(cartesian, "cartesian_trajectory")):
                raise InputError("cartesian_trajectory is not supported; give a joint_trajectory")
            seeds += map(read_seed, items(joint, "joint_trajectory"))
    if len(entries := items(fields(waypoints, "trajectory_constraints", constraints=())[0], "trajectory_constraints")):
        points = [read_constraints(entry, "trajectory_constraints") for entry in in_time(entries, READING)]
        states = [{c.joint: c.position for c in point if isinstance(c, JointConstraint)} for point in points]
        if any(
            len(state) != len(point) or state.keys() != states[0].keys()
            for state, point in zip(states, points, strict=True)
        ):
            raise InputError(
                "trajectory_constraints are supported only as a seed: the same joints, and nothing else, in each"
            )
        seeds.append(_seed(list(states[0]), [[state[name] for name in states[0]] for state in states]))
    return seeds


def _scaling(value: Any, what: str) -> float:
    factor = number(value, what)
    return factor if 0 < factor <= 1 else 1.0


def allowed_time(message: Any) -> float:
    """A request's seconds, which are needed before its scene is read. As in MoveIt, none means one."""
    seconds = number(field(message, "allowed_planning_time") or 0.0, "allowed_planning_time")
    return seconds if seconds > 0 else 1.0


def read_request(scene: Scene, message: Any) -> tuple[Scene, Request]:
    """The request, and the scene with its start state laid over it."""
    (
        group, state, goals, path, planner, _, attempts, velocity, acceleration, references, waypoints,
        link_speed, link, older_link, smoothness, _, _,
    ) = fields(
        message, "a motion plan request", group_name="", start_state=None, goal_constraints=(), path_constraints=None,
        planner_id="", allowed_planning_time=0.0, num_planning_attempts=1, max_velocity_scaling_factor=0.0,
        max_acceleration_scaling_factor=0.0, reference_trajectories=(), trajectory_constraints=None,
        max_cartesian_speed=0.0, cartesian_speed_limited_link="", cartesian_speed_end_effector_link="",
        smoothness_level=0.0, workspace_parameters=None, pipeline_id="",
    )  # fmt: skip
    del smoothness  # it tunes Pilz's blending alone
    group, planner = scene.robot.group(text(group, "group_name")), text(planner, "planner_id")
    scene = apply_robot_state(scene, state, in_request=True)
    for joint, speed in read_joint_state(field(state, "joint_state"))[1].items():
        if joint in group.joints and abs(speed) > RESTING_SPEED:
            message = f"start_state has {joint} moving at {speed:.3g}; only motions from rest are supported"
            raise InputError(message, ErrorCode.START_STATE_INVALID)
    goals = [read_constraints(goal, "goal_constraints") for goal in in_time(items(goals, "goal_constraints"), READING)]
    if not goals:
        raise InputError("the request has no goal_constraints", ErrorCode.INVALID_GOAL_CONSTRAINTS)
    if planner.startswith(f"{group.name}[") and planner.endswith("]"):  # as RViz may send it
        planner = planner[len(group.name) + 1 : -1]
    return scene, Request(
        group=group.name,
        goal=goals[0],
        alternatives=goals[1:],
        path_constraints=read_constraints(path, "path_constraints") if path else (),
        planner=planner or "auto",
        time=allowed_time(message),
        attempts=max(integer(attempts, "num_planning_attempts"), 1),
        velocity_scaling=_scaling(velocity, "max_velocity_scaling_factor"),
        acceleration_scaling=_scaling(acceleration, "max_acceleration_scaling_factor"),
        seeds=_seeds(references, waypoints),
        max_link_speed=max(number(link_speed, "max_cartesian_speed"), 0.0),
        speed_limited_link=text(link or older_link, "cartesian_speed_limited_link"),
    )
