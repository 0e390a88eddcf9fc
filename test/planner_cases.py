"""Planner lists, small robots and scenes that the tests of planners and requests share."""

from functools import cache

import numpy as np
import pytest
import trimesh
from oracle import Posture, assert_sound, contact, controller_curve, replay_times

import mgmp_planner as mp
from mgmp_planner.planners.registry import BUILT_IN
from mgmp_planner.robot.load import parse_robot

OPTIMISERS = ["chomp", "stomp", "trajopt"]
PLANNERS = [name for name in BUILT_IN if name != "cartesian"]
GENERAL = [name for name in PLANNERS if name != "mgmp"]  # these need no prior
every_optimiser = pytest.mark.parametrize("planner", OPTIMISERS)
every_general_planner = pytest.mark.parametrize("planner", GENERAL)
every_planner = pytest.mark.parametrize("planner", PLANNERS)  # for the bundled robots

AMPLE = 30.0  # seconds, so that a busy machine changes no outcome
TOOL = "lbr_link_ee"
JOINTS = [f"lbr_A{number}" for number in range(1, 8)]
HOME = np.radians([0, 30, 0, -90, 0, 60, 0])  # the tool points down
LEFT, RIGHT = HOME + np.eye(7)[0], HOME - np.eye(7)[0]


def named(q, joints=JOINTS):
    return dict(zip(joints, map(float, q), strict=True))


def empty_cell(start=RIGHT):
    return mp.Scene(mp.bundled_robot("kuka"), named(start))


def post_cell():
    """A post stands on the straight way from RIGHT to LEFT."""
    scene = empty_cell().with_object("post", mp.Box(0.1, 0.1, 0.6), (0.56, 0.01, 0.3))
    assert contact(scene, JOINTS, HOME)
    return scene


def tool_pose(q, scene=None):
    return Posture(scene or empty_cell(), JOINTS, q).pose(TOOL)[0]


def request(planner, goal=None, group="arm", **fields):
    return mp.Request(group, goal or mp.joint_goal(named(LEFT)), planner=planner, **{"time": AMPLE, **fields})


def solved(scene, asked, **settings):
    """The response, once the independent checker has accepted it."""
    response = mp.plan(scene, asked, mp.Settings(**settings))
    assert_sound(scene, asked, response)
    return response


def refused(scene, asked, code, *words, **settings):
    response = mp.plan(scene, asked, mp.Settings(**settings))
    assert (response.code, response.trajectory) == (code, None), response.message
    assert all(word in response.message for word in words), response.message
    return response


def replayed(scene, trajectory):
    """The robot along the controller's curve, in steps of a milliradian."""
    curve = controller_curve(trajectory.times, trajectory.knots)
    return Posture(scene, trajectory.joints, curve(replay_times(curve)))


def line_is_blocked(scene, start=RIGHT, goal=LEFT, joints=JOINTS):
    """With both ends free, by the independent checker."""
    return not contact(scene, joints, [start, goal]) and bool(contact(scene, joints, np.linspace(start, goal, 1500)))


def cube_mesh(half=0.5):
    box = trimesh.creation.box([2 * half] * 3)
    return np.array(box.vertices), np.array(box.faces)


def chain_robot(*joints, limits=None, extra=""):
    """Each joint is (name, type, axis, origin, range, the child's collision XML). The group is "arm"."""
    parts = ['<link name="l0"/>', extra]
    for index, (name, kind, axis, origin, (lower, upper), collision) in enumerate(joints, 1):
        parts.append(
            f'<link name="l{index}">{collision}</link><joint name="{name}" type="{kind}"><parent link="l{index - 1}"/>'
            f'<child link="l{index}"/><axis xyz="{axis}"/><origin xyz="{origin}"/>'
            f'<limit lower="{lower}" upper="{upper}" velocity="2"/></joint>'
        )
    adjacent = "".join(f'<disable_collisions link1="l{i}" link2="l{i + 1}"/>' for i in range(len(joints)))
    group = f'<group name="arm"><chain base_link="l0" tip_link="l{len(joints)}"/></group>'
    urdf, srdf = f'<robot name="r">{"".join(parts)}</robot>', f'<robot name="r">{group}{adjacent}</robot>'
    return parse_robot(urdf, srdf, limits and {"joint_limits": limits})


def collision(geometry, at="0 0 0"):
    return f'<collision><origin xyz="{at}"/><geometry>{geometry}</geometry></collision>'


@cache
def puck(radius=0.02, reach=2.0):
    """A ball that slides in the plane, with joints x and y."""
    ball = collision(f'<sphere radius="{radius}"/>')
    span = (-reach, reach)
    return chain_robot(("x", "prismatic", "1 0 0", "0 0 0", span, ""), ("y", "prismatic", "0 1 0", "0 0 0", span, ball))


@cache
def turntable():
    """A half-metre bar on a continuous joint, which a slide lifts a little."""
    bar = collision('<box size="0.5 0.04 0.04"/>', "0.25 0 0")
    return chain_robot(
        ("turn", "continuous", "0 0 1", "0 0 0", (0, 0), ""), ("lift", "prismatic", "0 0 1", "0 0 0", (0, 0.1), bar)
    )
