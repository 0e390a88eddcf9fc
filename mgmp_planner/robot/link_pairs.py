"""Surveys pairs of links: how often they touch, and whether they provably never do."""

import itertools
import math
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..geometry.spheres import bounding_ball
from ..problem.space import Space
from ..scene.scene import Scene
from .allowed import AllowedContacts, Pair, pair
from .assumed_groups import carriers
from .model import Group, Joint, Robot

SAMPLES = 256
PROOF_STATES = {1: 20_000, 2: 20_000, 3: 4000, 4: 1000, 5: 1000}  # by joints between; past that a pair is simply kept
PAST_LIMITS = {"revolute": 0.1, "continuous": 0.1, "prismatic": 0.01}  # a measured state may lie a little outside


def moving_pairs(robot: Robot) -> Iterator[Pair]:
    """Those with collision shapes whose distance can change."""
    carrier = carriers(robot)
    return (pair(a, b) for a, b in itertools.combinations(robot.solids, 2) if carrier[a] != carrier[b])


class LinkPair:
    """Two links by themselves, moved by the joints between them."""

    def __init__(self, robot: Robot, links: Pair) -> None:
        self._robot, self.links = robot, links
        first, second = (robot.joints_above(link) for link in links)
        self._branches = [j for j in first if j not in second], [j for j in second if j not in first]
        self.between = [joint for branch in self._branches for joint in branch if joint.moves]
        self.variables = tuple(dict.fromkeys(j.mimic.source if j.mimic else j.name for j in self.between))

    @cached_property
    def space(self) -> Space:
        robot = self._robot
        kept = {joint.name for name in self.variables for joint in robot.joints_above(robot.joints[name].child)}
        kept.update(joint.name for link in self.links for joint in robot.joints_above(link))
        joints = {name: joint for name, joint in robot.joints.items() if name in kept}
        links = [robot.root, *(joint.child for joint in joints.values())]
        shapes = {name: robot.links[name] if name in self.links else () for name in links}
        groups = {"pair": Group("pair", self.variables)}
        return Space(
            Scene(replace(robot, links=shapes, joints=joints, groups=groups, allowed=AllowedContacts())), "pair"
        )

    @cached_property
    def _bounds(self) -> Array:
        """Shaped (lower or upper, variable)."""
        return np.array([_range(self._robot.joints[name]) for name in self.variables]).T

    @cached_property
    def _samples(self) -> Array:
        return np.random.default_rng(0).uniform(self._bounds[0], self._bounds[1], (SAMPLES, len(self.variables)))

    def usual_distance(self) -> float:
        """The median over random postures, or a lower bound of it if that is over a centimetre."""
        return float(np.median(self.space.clearance(self._samples[:32], 0.02, 0.01)[0]))

    @cached_property
    def adjacent(self) -> bool:
        """No other link with collision shapes lies between them."""
        passed = {link for branch in self._branches for joint in branch for link in (joint.parent, joint.child)}
        return not all(self._branches) and not any(self._robot.links[link] for link in passed - set(self.links))

    @cached_property
    def touches_by_default(self) -> bool:
        return bool(self.space.contacts(self.space.current))

    def share_touching(self, moving: Container[str] | None = None) -> float:
        """Of random postures within the limits. Joints that are not among the `moving` rest."""
        states = self._samples
        if moving is not None:
            states = np.where([name in moving for name in self.variables], states, self.space.current)
        return float(1 - self.space.free(states).mean())

    def _levers(self) -> Array:
        """For each variable, the most that the distance can change for one unit of it."""
        levers = np.zeros(len(self.variables))
        for link, branch in zip(self.links, self._branches, strict=True):
            *centre, radius = bounding_ball(self._robot.solids[link].spheres) if branch else (0, 0)
            reach = math.hypot(*centre) + radius
            for joint in reversed(branch):
                if joint.moves:
                    source, multiplier, offset = joint.mimic or (joint.name, 1.0, 0.0)
                    index, sliding = self.variables.index(source), joint.kind == "prismatic"
                    levers[index] += abs(multiplier) * (1.0 if sliding else reach)
                    reach += sliding * np.abs(multiplier * self._wide[:, index] + offset).max()
                reach += math.hypot(*joint.origin[:3, 3])
        return levers

    @cached_property
    def _wide(self) -> Array:
        """As `_bounds`, a little wider; but one whole turn of a joint covers any further ones."""
        joints = [self._robot.joints[name] for name in self.variables]
        lower, upper = self._bounds + np.outer([-1, 1], [PAST_LIMITS[joint.kind] for joint in joints])
        followed = {joint.mimic.source for joint in self.between if joint.mimic}
        turns = [joint.kind != "prismatic" and joint.name not in followed for joint in joints]
        return np.array([lower, np.where(turns, np.minimum(upper, lower + math.tau), upper)])

    def proved_apart(self) -> bool:
        """Halve the box of joint values until each part's centre is further from contact than the part can move."""
        geared = any(joint.mimic and self._robot.joints[joint.mimic.source].wraps for joint in self.between)
        if geared:
            return False
        centres, half, levers, spent = self._wide.mean(axis=0)[None], np.ptp(self._wide, axis=0) / 2, self._levers(), 0
        while (spent := spent + len(centres)) <= PROOF_STATES.get(len(self.variables), 0):
            travel = float(levers @ half) + 1e-3
            distances = self.space.clearance(centres, 2 * travel, 0.02)[0]
            if distances.min() <= 0:
                return False
            if not len(centres := centres[distances <= travel]):
                return True
            half[widest := (levers * half).argmax()] /= 2
            step = np.eye(len(half))[widest] * half
            centres = np.concatenate([centres - step, centres + step])
        return False


def _range(joint: Joint) -> tuple[float, float]:
    return (joint.lower, joint.upper) if math.isfinite(joint.upper - joint.lower) else (-math.pi, math.pi)
