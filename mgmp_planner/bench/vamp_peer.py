"""VAMP, the fastest published CPU planner, given one of our scenes. It knows a few robots, as spheres."""

import math
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array
from ..errors import InputError
from ..geometry.poses import inverse
from ..geometry.shapes import Box, Cylinder, Sphere
from ..problem.problem import Problem

ITERATIONS = 200_000  # after which a search counts as failed
NODES = 100_000  # VAMP's default
SEED_STRIDE = 1000  # Halton samples skipped for each seed


class VampPath(NamedTuple):
    seconds: float  # by VAMP's own clock, which leaves out its allocations and the scene
    length: float  # infinite if it found none


def _length(result: Any) -> float:
    return float(result.path.cost()) if len(result.path) > 1 else math.inf


class VampProblem:
    """Raises InputError if VAMP lacks the robot or a shape, or finds the start or the goal in collision."""

    def __init__(self, vamp: ModuleType, problem: Problem) -> None:
        joints = problem.space.joints
        names = [name for name in vamp.robots if sorted(getattr(vamp, name).joint_names()) == sorted(joints)]
        if not names:
            raise InputError(f"VAMP has no robot with the joints {', '.join(joints)}")
        self.vamp, self.robot, self.step = vamp, getattr(vamp, names[0]), vamp.ROBOT_RRT_RANGES[names[0]]
        self.resolution, self.seed = 1 / self.robot.resolution(), problem.settings.seed
        order = [joints.index(name) for name in self.robot.joint_names()]
        self.ends = [problem.start[order].tolist(), problem.goals[0][order].tolist()]
        for as_capsules in (True, False):  # it has no cylinder, and a capsule's cap may cover the goal
            self.environment = self._environment(problem, as_capsules)
            if all(self.robot.validate(end, self.environment) for end in self.ends):
                return
        raise InputError("VAMP finds the start or the goal in collision")

    def _environment(self, problem: Problem, as_capsules: bool) -> Any:
        vamp, scene = self.vamp, problem.scene
        if scene.attached or problem.request.path_constraints:
            raise InputError("VAMP is compared without held objects and path constraints")
        environment = vamp.Environment()
        for body in scene.objects.values():
            for shape, at in body.shapes:
                pose: Array = inverse(scene.base) @ body.pose @ at
                place = pose[:3, 3].tolist(), Rotation.from_matrix(pose[:3, :3]).as_euler("xyz").tolist()
                if isinstance(shape, Sphere):
                    environment.add_sphere(vamp.Sphere(place[0], shape.radius))
                elif isinstance(shape, Box):
                    environment.add_cuboid(vamp.Cuboid(*place, [shape.x / 2, shape.y / 2, shape.z / 2]))
                elif not isinstance(shape, Cylinder):
                    raise InputError(f"VAMP has no {type(shape).__name__}")
                elif as_capsules:
                    environment.add_capsule(vamp.Cylinder(*place, shape.radius, shape.height))
                else:
                    environment.add_cuboid(vamp.Cuboid(*place, [shape.radius, shape.radius, shape.height / 2]))
        return environment

    def _sampler(self) -> Any:
        sampler = self.robot.halton()
        sampler.skip(SEED_STRIDE * (self.seed % SEED_STRIDE))
        return sampler

    def connect(self) -> tuple[VampPath, VampPath]:
        """RRT-Connect's first path, and that path after the simplifier."""
        settings, sampler = self.vamp.RRTCSettings(), self._sampler()
        settings.range, settings.max_iterations, settings.max_samples = self.step, ITERATIONS, NODES
        found = self.robot.rrtc(*self.ends, self.environment, settings, sampler)
        first = VampPath(1e-9 * found.nanoseconds, _length(found))
        if not np.isfinite(first.length):
            return first, first
        simpler = self.robot.simplify(found.path, self.environment, self.vamp.SimplifySettings(), sampler)
        return first, VampPath(first.seconds + 1e-9 * simpler.nanoseconds, _length(simpler))

    def optimise(self, seconds: float) -> VampPath:
        """AORRTC, which counts iterations: it is run again with more until it has had at least this long."""
        settings, iterations, previous = self.vamp.AORRTCSettings(), 2000, -1
        settings.rrtc.range = self.step
        while True:
            settings.max_iterations, settings.max_samples = iterations, max(iterations, NODES)
            found = self.robot.aorrtc(*self.ends, self.environment, settings, self._sampler())
            taken = 1e-9 * found.nanoseconds
            if taken >= seconds or found.iterations == previous:  # a straight line ends it early
                return VampPath(taken, _length(found))
            iterations, previous = int(iterations * min(max((seconds / taken) ** 0.6, 1.25), 8)), found.iterations
