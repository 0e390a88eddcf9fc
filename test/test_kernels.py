"""Kinematics, distances and gradients, against the independent checker and finite differences."""

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import Posture, least_distance
from planner_cases import puck
from random_problems import free_state, random_problem, random_state

import mgmp_planner as mp

seeds = st.integers(0, 10**6)


def space_of(seed):
    scene, request = random_problem(seed)
    return mp.Space(scene.with_positions(request.start), request.group), np.random.default_rng(seed)


@settings(max_examples=20)
@given(seeds)
def test_every_link_is_where_the_urdf_puts_it(seed):
    space, rng = space_of(seed)
    states = np.array([random_state(rng, space) for _ in range(3)])
    posture = Posture(space.scene, space.joints, states)
    for link in set(space.scene.robot.links) - {space.scene.robot.planning_frame}:
        assert np.abs(space.pose(link, states) - posture.pose(link)).max() < 1e-9


@settings(max_examples=25)
@given(seeds)
def test_the_clearance_is_the_checker_s_least_distance(seed):
    space, rng = space_of(seed)
    if any(isinstance(shape, mp.Plane) for body in space.scene.objects.values() for shape, _ in body.shapes):
        return  # FCL measures no distance to a plane
    q = free_state(rng, space, space.current, 0.3)
    wanted = least_distance(space.scene, space.joints, q, 0.05)
    assert space.clearance(q, 0.05)[0] == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("query", ["clearance", "obstacle_cost"])
def test_gradients_match_finite_differences(query):
    errors = []
    for space, rng in map(space_of, range(25)):
        q, along = free_state(rng, space, space.current, 0.3), rng.normal(size=space.dof)
        values, gradients = getattr(space, query)(q + np.outer([-2e-3, 0, 2e-3], along), 0.1)
        if np.abs(gradients[1]).max() > 0:
            errors.append(abs((values[2] - values[0]) / 4e-3 - gradients[1] @ along) / np.linalg.norm(gradients[1]))
    assert len(errors) > 10
    assert np.percentile(errors, 75) < 0.1  # the rest straddle a change of the nearest pair


@settings(max_examples=20)
@given(seeds)
def test_a_batch_of_states_gets_the_verdicts_of_its_members(seed):
    space, rng = space_of(seed)
    states = rng.normal(space.current, 0.5, (21, space.dof))
    assert space.free(states).tolist() == [bool(space.free(q)) for q in states]


@settings(max_examples=10)
@given(seeds)
def test_a_ball_meets_a_fine_mesh_exactly_in_any_order_of_queries(seed):
    """A mesh's grid remembers what earlier queries found."""
    rng, ring = np.random.default_rng(seed), trimesh.creation.torus(0.6, 0.1, 40, 20)
    ring.vertices += rng.normal(0, 0.004, ring.vertices.shape)
    scene = mp.Scene(puck()).with_object("ring", mp.Mesh(ring.vertices, ring.faces), (0, 0, 0.05))
    space = mp.Space(scene, next(iter(scene.robot.groups)))
    turns, radii = rng.uniform(0, 2 * np.pi, 200), rng.choice([-1, 1], 200) * rng.uniform(0.1, 0.16, 200) + 0.6
    states = radii[:, None] * np.c_[np.cos(turns), np.sin(turns)]
    centres = np.c_[states, np.full(200, -0.05)]
    gaps = trimesh.proximity.closest_point_naive(ring, centres)[1] - 0.02
    clear = np.abs(gaps) > 1e-3
    assert 10 < (gaps[clear] < 0).sum() < 150
    for order in (np.arange(200), rng.permutation(200)):
        assert (space.free(states[order]) == (gaps[order] > 0))[clear[order]].all()
    assert space.clearance(states[gaps > 1e-3], 0.1)[0] == pytest.approx(gaps[gaps > 1e-3], abs=2e-4)
