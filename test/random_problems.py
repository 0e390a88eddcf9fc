"""Seeded random robots, scenes and requests that mix everything a planner must cope with."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

import mgmp_planner as mp
from mgmp_planner.robot.load import parse_robot

BUNDLED = [("kuka", "arm"), ("baxter", "left_arm"), ("baxter", "both_arms"), ("dual_kuka", "both_arms")]
MADE_UP_ROBOTS = 24


def _words(numbers):
    return " ".join(f"{number:.4f}" for number in numbers)


def _link(rng, name, length):
    width = rng.uniform(0.01, 0.05)
    geometry = rng.choice(
        [
            f'<box size="{_words([2 * width, width, 0.8 * length])}"/>',
            f'<cylinder radius="{width:.4f}" length="{0.8 * length:.4f}"/>',
            f'<sphere radius="{min(2 * width, 0.4 * length):.4f}"/>',
        ]
    )
    origin = f'<origin xyz="0 0 {length / 2:.4f}"/>'
    return f'<link name="{name}"><collision>{origin}<geometry>{geometry}</geometry></collision></link>'


@cache
def made_up_robot(seed):
    """A chain of 3 to 7 revolute, continuous and prismatic joints, with a finger that mimics the last."""
    rng = np.random.default_rng(seed)
    count, parts, limits, length = int(rng.integers(3, 8)), ['<link name="l0"/>'], {}, 0.1
    for i in range(1, count + 2):
        kind = rng.choice(["revolute", "continuous", "prismatic"], p=[0.7, 0.15, 0.15]) if i < count else "revolute"
        span = 0.2 if kind == "prismatic" else rng.uniform(1.5, 3)
        mimic = f'<mimic joint="j{count}" multiplier="-0.5" offset="0.1"/>' if i > count else ""
        parts.append(
            f'<joint name="j{i}" type="{kind}"><parent link="l{i - 1}"/><child link="l{i}"/>{mimic}'
            f'<origin xyz="0 0 {length:.4f}" rpy="{_words(rng.normal(0, 0.3, 3))}"/>'
            f'<axis xyz="{_words(rng.normal(size=3))}"/><limit lower="{-span}" upper="{span}" velocity="2"/></joint>'
        )
        length = rng.uniform(0.6, 1.4) / count
        parts.append(_link(rng, f"l{i}", length))
        if i <= count:
            limits[f"j{i}"] = {"has_acceleration_limits": True, "max_acceleration": rng.uniform(1, 10)}
            limits[f"j{i}"] |= {"has_jerk_limits": True, "max_jerk": rng.uniform(20, 200)} if seed % 2 else {}
    adjacent = "".join(f'<disable_collisions link1="l{i}" link2="l{i + 1}"/>' for i in range(count + 1))
    group = f'<group name="arm"><chain base_link="l0" tip_link="l{count}"/></group>'
    urdf, srdf = f'<robot name="r">{"".join(parts)}</robot>', f'<robot name="r">{group}{adjacent}</robot>'
    return parse_robot(urdf, srdf, {"joint_limits": limits})


def random_pose(rng, position):
    return mp.pose(position, Rotation.from_quat(rng.normal(size=4)).as_quat())


def random_shape(rng, size):
    kind = rng.choice(["box", "plate", "wire", "ball", "cylinder", "cone", "sheet", "cells"])
    if kind in ("box", "plate"):
        return mp.Box(*rng.uniform(0.3, 1.5, 2) * size, size if kind == "box" else 10 ** rng.uniform(-4, -2))
    if kind == "wire":
        return mp.Cylinder(3 * size, 10 ** rng.uniform(-3.5, -2))
    if kind == "ball":
        return mp.Sphere(size * rng.uniform(0.02, 0.6))
    if kind == "sheet":
        return mp.Mesh(rng.normal(0, size / 2, (6, 3)), [[0, 1, 2], [1, 2, 3], [2, 3, 4], [3, 4, 5]])
    if kind == "cells":
        centres = np.unique(rng.integers(-4, 4, (10, 3)), axis=0) + 0.5
        return mp.Cells(np.column_stack([centres, np.full(len(centres), 0.5)]) * size / 6)
    return (mp.Cylinder if kind == "cylinder" else mp.Cone)(size * rng.uniform(0.5, 2), size * rng.uniform(0.1, 0.5))


def random_state(rng, space):
    return rng.uniform(np.maximum(space.lower, -4), np.minimum(space.upper, 4))


def free_state(rng, space, near=None, spread=0.6):
    """None if a few dozen tries find none."""
    for _ in range(40):
        q = random_state(rng, space) if near is None else rng.normal(near, spread).clip(space.lower, space.upper)
        if not space.contacts(q):
            return q
    return None


def _equipped(rng, robot, tip):
    """An empty scene, perhaps 100 m out, with a held object or padding."""
    scene = mp.Scene(robot)
    if rng.random() < 0.25:
        scene = replace(scene, base=random_pose(rng, rng.choice([-100.0, 100.0], 3)))
    if rng.random() < 0.25:
        loads = [mp.Box(0.04, 0.1, 0.15), mp.Cylinder(0.3, 0.004), mp.Mesh(np.eye(3) * 0.1, [[0, 1, 2]])]
        scene = scene.with_object("load", loads[rng.integers(3)], scene.frame_pose(tip) @ mp.pose((0, 0, 0.2)))
        scene = scene.attaching("load", tip, list(robot.links)[-2:] if robot.name == "r" else None)
    if rng.random() < 0.2:
        scene = scene.with_padding(dict.fromkeys(robot.links, 0.01), {tip: 1.1})
    return scene


def _cluttered(rng, scene, space, tip, start, goal):
    """Obstacles where the arm would pass, each kept only if it leaves both ends free."""
    links = [link for link, shapes in scene.robot.links.items() if shapes][-6:]
    for index in range(rng.integers(2, 9)):
        passing = space.pose(rng.choice([tip, *links]), start + rng.random() * (goal - start))[:3, 3]
        shape, at = random_shape(rng, rng.uniform(0.1, 0.35)), random_pose(rng, passing + rng.normal(0, 0.1, 3))
        if rng.random() < 0.05:
            shape = mp.Plane(0, 0, 1, rng.uniform(0.1, 0.6))
        trial = scene.with_object(f"thing {index}", shape, at)
        trial_space = mp.Space(trial, space.arm.group.name)
        scene = scene if trial_space.contacts(start) or trial_space.contacts(goal) else trial
    return scene


def _path_constraint(rng, space, tip, start, goal):
    """One that both ends keep, without much to spare."""
    first, last = space.pose(tip, np.array([start, goal]))
    kind = rng.choice(["joint", "position", "orientation"])
    if kind == "joint":
        j = rng.integers(space.dof)
        room = abs(goal[j] - start[j]) / 2 + 0.2
        return mp.JointConstraint(space.joints[j], (start[j] + goal[j]) / 2, room, room)
    if kind == "position":
        region = mp.Box(*np.abs(first[:3, 3] - last[:3, 3]) + 0.5)
        return mp.PositionConstraint(tip, [mp.Placed(region, mp.pose((first[:3, 3] + last[:3, 3]) / 2))])
    wanted, by_vector = Rotation.from_matrix([first[:3, :3], last[:3, :3]]).mean(), bool(rng.integers(2))
    errors = wanted.inv() * Rotation.from_matrix([first[:3, :3], last[:3, :3]])
    angles = wanted.apply(errors.as_rotvec()) if by_vector else errors.as_euler("XYZ")
    return mp.OrientationConstraint(
        tip, tuple(wanted.as_quat()), tuple(np.abs(angles).max(axis=0) + 0.3), "", by_vector
    )


def random_problems(seed, robots=None):
    """One scene, and requests without end in it, with valid starts and goals. They need not have a solution.

    `robots` lists bundled (name, group) pairs to draw from; by default half of the problems get a made-up robot.
    """
    rng = np.random.default_rng(seed)
    while True:
        if robots or rng.random() < 0.5:
            name, group = (robots or BUNDLED)[rng.integers(len(robots or BUNDLED))]
            robot = mp.bundled_robot(name)
        else:
            robot, group = made_up_robot(int(rng.integers(MADE_UP_ROBOTS))), "arm"
        tip = robot.groups[group].tips[0]
        scene = _equipped(rng, robot, tip)
        space, constrained = mp.Space(scene, group), rng.random() < 0.2
        start = free_state(rng, space)
        goal = None if start is None else free_state(rng, space, start, 0.5 if constrained else 1.0)
        if goal is not None:
            break
    scene = _cluttered(rng, scene, space, tip, start, goal)
    space, ends = mp.Space(scene, group), [start, goal]
    while True:
        yield scene, _request(rng, space, tip, *ends, constrained)
        nearby = [(free_state(rng, space, end, 0.2), end) for end in rng.permutation([start, goal])]
        ends = [end if near is None else near for near, end in nearby]


def random_problem(seed, planner="auto", robots=None):
    scene, request = next(random_problems(seed, robots))
    return scene, replace(request, planner=planner)


def _request(rng, space, tip, start, goal, constrained):
    by_pose = rng.random() < 0.2
    wanted = (
        mp.pose_goal(tip, space.pose(tip, goal))
        if by_pose
        else mp.joint_goal(dict(zip(space.joints, goal, strict=True)))
    )
    return mp.Request(
        space.arm.group.name,
        wanted,
        start=dict(zip(space.joints, start, strict=True)),
        path_constraints=[_path_constraint(rng, space, tip, start, goal)] if constrained else (),
        time=2.0,
        velocity_scaling=rng.choice([1.0, 0.3]),
        acceleration_scaling=rng.choice([1.0, 0.1]),
    )
