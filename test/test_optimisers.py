"""CHOMP, STOMP and TrajOpt: their cost, their starts, and users' own terms."""

import numpy as np
import pytest
from oracle import Posture, least_distance
from planner_cases import (
    HOME,
    JOINTS,
    LEFT,
    RIGHT,
    TOOL,
    empty_cell,
    every_optimiser,
    every_planner,
    named,
    post_cell,
    puck,
    refused,
    replayed,
    request,
    solved,
)

import mgmp_planner as mp
from mgmp_planner import ErrorCode
from mgmp_planner.planners.objective import Objective
from mgmp_planner.planners.terms import Obstacles, smoothness, smoothness_matrix

ACROSS = mp.joint_goal({"x": 1.0, "y": 0.0})


class Pot:
    """The textbook example, in units of 10 cm: a point passes a pot of radius 1.5 on 21 waypoints."""

    def __init__(self, aside):
        self.centre, self.path = np.array([5, aside]), np.linspace([0, 0], [10, 0], 21)
        scene = mp.Scene(puck(0.0, 11)).with_object("pot", mp.Sphere(1.5), (*self.centre, 0))
        self.obstacles, self.matrix = Obstacles(mp.Space(scene, "arm"), 0.5), smoothness_matrix(np.ones(20), 0.0)

    def descend(self, steps):
        for _ in range(steps):
            gradient = smoothness(self.matrix, self.path)[1] + 10 * self.obstacles.linearised(self.path)[1]
            self.path[1:-1] -= 0.05 * gradient[1:-1]

    def centimetres(self):
        """The path's length, and its clearance between waypoints too."""
        along = np.linspace(self.path[:-1], self.path[1:], 101).reshape(-1, 2)
        length = np.linalg.norm(np.diff(self.path, axis=0), axis=1).sum()
        return round(10 * length, 1), round(10 * (np.linalg.norm(along - self.centre, axis=1).min() - 1.5), 1)


def test_plain_gradient_steps_bend_a_path_round_a_pot():
    pot = Pot(0.4)
    assert smoothness(pot.matrix, pot.path)[0] == pytest.approx(5.0)
    assert pot.obstacles.values(pot.path).sum() == pytest.approx(5.316, abs=2e-3)  # gaps hold 2e-4 for rounding
    pot.descend(300)
    assert pot.centimetres() == (105.1, 4.7)


def test_plain_gradient_steps_are_stuck_in_a_centred_pot():
    pot = Pot(0.0)
    pot.descend(300)
    assert pot.centimetres()[1] == -15.0


@every_optimiser
def test_the_default_settings_solve_the_centred_pot(planner):
    scene = mp.Scene(puck(0.0)).with_object("pot", mp.Cylinder(1, 0.15), (0.5, 0, 0))
    response = solved(scene, request(planner, ACROSS))
    assert response.planner == planner and response.trajectory.length < 1.08


def height(space, states):
    return space.pose(TOOL, states)[:, 2, 3] ** 2


def test_the_objective_s_gradient_matches_finite_differences():
    scene = empty_cell().with_object("ball", mp.Sphere(0.1), (0.6, 0.02, 0.3))
    problem = mp.Problem(scene, request("chomp", costs=[mp.Cost(height, 2.0)]), mp.Settings(margin=0.15))
    objective, rng = Objective(problem, np.array([RIGHT, HOME - 0.1, LEFT])), np.random.default_rng(0)
    objective.weigh_obstacles(0)
    value, gradient = objective.linearised(objective.first)
    assert value == pytest.approx(objective.values(objective.first))
    assert objective.terms[0][1].values(objective.basis @ objective.first).any()
    for direction in rng.normal(0, 1e-4, (5, *gradient.shape)):
        ahead, behind = objective.values(objective.first + np.array([direction, -direction]))
        assert (ahead - behind) / 2 == pytest.approx((gradient * direction).sum(), rel=0.03, abs=1e-5)


@every_optimiser
@pytest.mark.parametrize(
    ("starts", "origin"),
    [("line", "the straight line"), ("guesses", "guess 1"), ("sampler", "the sampler's path"), ("seed", "seed")],
)
def test_the_response_names_the_start(planner, starts, origin):
    asked = request(planner, seeds=[mp.Seed(JOINTS, [RIGHT, HOME * 0.2, LEFT])])
    response = solved(empty_cell().with_object("ball", mp.Sphere(0.1), (0.62, 0, 0.36)), asked, starts=starts)
    assert response.planner == planner and response.message.endswith(origin)


def pocket():
    """The straight line ends in a deep pocket, which has its mouth far away."""
    scene = mp.Scene(puck()).with_object("bottom", mp.Box(0.1, 3, 1), (0.5, 0, 0))
    for side in (-1, 1):
        scene = scene.with_object(f"side {side}", mp.Box(2, 0.1, 1), (-0.5, 1.5 * side, 0))
    return scene


@every_optimiser
def test_starts_fall_back_to_the_sampler_unless_it_is_left_out(planner):
    refused(pocket(), request(planner, ACROSS), ErrorCode.PLANNING_FAILED, planner, "line", starts="line")
    assert "sampler" in solved(pocket(), request(planner, ACROSS), guesses=1).message


@every_optimiser
def test_the_last_answer_is_used_only_when_asked_for(planner):
    goal = mp.joint_goal({"x": 1.1, "y": 0.1})
    scene = mp.Scene(puck.__wrapped__(), objects=pocket().objects)  # a robot with no answers yet
    solved(scene, request(planner, ACROSS))
    refused(scene, request(planner, goal), ErrorCode.PLANNING_FAILED, starts="last")
    solved(scene, request(planner, ACROSS), starts="last,sampler")
    assert "last answer" in solved(scene, request(planner, goal), starts="last").message
    assert "last answer" not in solved(scene, request(planner, goal)).message


@every_optimiser
def test_a_valid_seed_never_comes_back_worse(planner):
    best = solved(post_cell(), request("rrt_connect"), margin=0.0005).trajectory
    for route in (best.positions, np.array([RIGHT, HOME * 0.1, LEFT])):
        response = solved(post_cell(), request(planner, seeds=[mp.Seed(JOINTS, route)]), margin=0.05)
        assert response.trajectory.length <= np.linalg.norm(np.diff(route, axis=0), axis=1).sum() + 1e-4


@every_optimiser
def test_more_attempts_are_never_longer(planner):
    scene = empty_cell().with_object("post", mp.Box(0.1, 0.1, 1.2), (0.5, 0.01, 0.6))
    once, often = (solved(scene, request(planner, attempts=count)).trajectory.length for count in (1, 5))
    assert often <= once + 1e-3


@every_optimiser
def test_a_watcher_sees_the_cost_fall(planner):
    seen = []
    mp.plan(post_cell(), request(planner), watcher=seen.append)
    assert {progress.step for progress in seen} == {planner}
    assert min(progress.costs[0] for progress in seen) < seen[0].costs[0]


@every_optimiser
def test_the_clearance_setting(planner):
    trajectory = solved(post_cell(), request(planner), clearance=0.08).trajectory
    assert 0.08 <= least_distance(post_cell(), JOINTS, trajectory.positions, world_only=True) < 0.12


@every_planner
def test_a_cost_with_no_gradient_is_avoided(planner):
    def in_view(space, states):
        return np.linalg.norm(space.pose(TOOL, states)[:, :3, 3] - centre, axis=1) < 0.1

    centre = Posture(empty_cell(), JOINTS, HOME).pose(TOOL)[0, :3, 3]
    response = solved(empty_cell(), request(planner, costs=[mp.Cost(in_view, 50.0)]))
    points = replayed(empty_cell(), response.trajectory).pose(TOOL)[:, :3, 3]
    assert np.linalg.norm(points - centre, axis=1).min() > 0.08


@every_planner
def test_a_cost_keeps_a_cup_nearly_upright(planner):
    def tilt(space, states):
        return 1 + space.pose(TOOL, states)[:, 2, 2]

    start, goal = RIGHT, np.array([1, 0.52, 0, -1.57, 2.9, -1.05, 0])  # upright again, with the wrist turned over
    tilts = []
    for costs in ([], [mp.Cost(tilt, 200.0)]):
        response = solved(empty_cell(start), request(planner, mp.joint_goal(named(goal)), costs=costs))
        tilts.append(np.arccos(-replayed(empty_cell(), response.trajectory).pose(TOOL)[:, 2, 2].max()))
    assert tilts[1] < 0.4 * tilts[0]


@every_planner
@pytest.mark.parametrize("slope", [None, 3.0])
def test_a_constraint_of_one_s_own_holds_between_waypoints(planner, slope):
    def short_reach(space, states):
        return 0.45 - space.pose(TOOL, states)[:, 0, 3]

    response = solved(empty_cell(), request(planner, path_constraints=[mp.CustomConstraint(short_reach, slope)]))
    assert 0.3 < replayed(empty_cell(), response.trajectory).pose(TOOL)[:, 0, 3].max() <= 0.45 + 1e-6


@every_planner
def test_a_term_that_raises_is_named_in_the_response(planner):
    def faulty(space, states):
        return np.ones(len(states)) if np.abs(states[:, 0]).min() > 0.9 else 1 / 0

    refused(post_cell(), request(planner, costs=[mp.Cost(faulty)]), ErrorCode.CRASH, "faulty", "ZeroDivision")
    asked = request(planner, path_constraints=[mp.CustomConstraint(faulty)])
    refused(post_cell(), asked, ErrorCode.CRASH, "faulty", "ZeroDivision")


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda space, states: 1.0, "one value for each state"),
        (lambda space, states: -np.ones(len(states)), "negative"),
        (lambda space, states: np.full(len(states), np.nan), "not finite"),
        (lambda space, states: (np.ones(len(states)), np.ones(3)), "gradient"),
    ],
)
def test_a_malformed_cost_is_refused(function, words):
    with pytest.raises(mp.InputError, match=words):
        mp.plan(post_cell(), request("chomp", costs=[mp.Cost(function)]))
