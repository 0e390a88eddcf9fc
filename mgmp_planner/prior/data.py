"""Training routes: random queries in random scenes, each solved several ways, of which the shortest is pulled taut."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..errors import InputError, PlanningError
from ..geometry.poses import inverse
from ..geometry.shapes import Box, Placed
from ..kernels.probes import blocked_limbs
from ..kernels.shortcut import path_length, shortcut
from ..planners.sampler import sample_path
from ..planners.splines import even_basis
from ..planners.taut import pulled
from ..problem.problem import Problem
from ..problem.request import Request, joint_goal
from ..problem.space import Space
from ..scene.field import Objects
from ..scene.scene import Scene
from ..settings import Settings
from ..storage import digest
from .curves import WAYPOINTS, as_route
from .layouts import Layout, LayoutMaker, Workspace, furnished
from .matching import Kinematics, Limb, frame_owners, kinematics_to_learn, limbs_with
from .sketch import sketch
from .views import Lens, Observer, View

POSTURES = 60_000  # drawn once for a shard, from which queries pick those that reach into a target
QUERIES = 16  # in each scene
ROUTES = 3  # for each query
SAMPLES = 8000  # after which the sampler gives a query up
MARGIN = 0.035  # of a hand's reach: room for the tokenizer's error
STRAIGHT_KEPT = 0.05  # of the queries that need no detour


def portable(scene: Scene) -> Scene:
    """A copy without what was compiled from it, which can be sent to another process."""
    objects = Objects({name: replace(body) for name, body in scene.objects.items()})
    attached = {name: replace(held, body=replace(held.body)) for name, held in scene.attached.items()}
    return replace(scene, robot=replace(scene.robot), objects=objects, attached=attached)


@dataclass(frozen=True, eq=False)
class Source:
    """Where routes come from: a group, and scenes that `layout` makes out of a bare one."""

    scene: Scene
    group: str
    layout: LayoutMaker = furnished
    imitated: ClassVar[bool] = False  # its routes are wanted as they are, and in their own direction

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (portable(self.scene), *(getattr(self, entry.name) for entry in fields(self)[1:]))

    @property
    def title(self) -> str:
        return f"{self.scene.robot.name}, {self.group}: {getattr(self.layout, '__name__', None) or self.layout}"

    @property
    def key(self) -> str:
        """Differs between sources that give different routes."""
        scene = self.draw(0, 0, 0).scene
        places = [body.pose.round(3) + 0.0 for body in scene.objects.values()]
        return digest(self.title, scene.robot.urdf, self.space.joints, getattr(self.layout, "key", ""), *places)

    @cached_property
    def space(self) -> Space:
        return Space(self.scene, self.group)

    @cached_property
    def limbs(self) -> list[Limb]:
        return limbs_with(self.space.arm, kinematics_to_learn(self.space.arm))

    def postures(self, rng: Generator, count: int) -> tuple[Array, Array]:
        """Random states, and where they put the hands, shaped (limb, state, 3)."""
        states = rng.uniform(self.space.lower, self.space.upper, (count, self.space.dof))
        poses = map(self.space.arm.chain.frame_poses, np.array_split(states, 1 + count // 1000))
        return states, np.concatenate([[limb.key_positions(part)[:, -1] for limb in self.limbs] for part in poses], 1)

    @cached_property
    def workspace(self) -> Workspace:
        shoulders = np.array([inverse(limb.from_root)[:3, 3] for limb in self.limbs])
        hands = self.postures(np.random.default_rng(0), 2000)[1]
        return Workspace(shoulders, max(float(np.linalg.norm(hands[0] - shoulders[0], axis=1).max()), 0.05))

    def draw(self, *seed: int) -> Layout:
        return self.layout(self.scene, self.workspace, np.random.default_rng([*seed, 0]))

    def routes(self, seed: tuple[int, ...], count: int) -> tuple[list[Array], list[int]]:
        """At least this many, and for each the last part of the seed that draws its scene."""
        rng = np.random.default_rng([*seed, 1])
        postures = self.postures(rng, min(POSTURES, 300 * count))
        routes: list[Array] = []
        scenes: list[int] = []
        for index in range(200 + 20 * count):
            layout = self.draw(*seed, index)
            routes += _routes_in(self, layout, queries(self, layout, postures, rng), rng)
            scenes += [index] * (len(routes) - len(scenes))
            if len(routes) >= count:
                return routes, scenes
            if index >= 200 and not routes:
                break
        raise InputError(f"group {self.group!r} can hardly move in the training scenes; `mgmp check` may say why")


def inside(points: Array, boxes: tuple[Placed, ...]) -> Array:
    found = np.zeros(len(points), bool)
    for box, at in boxes:
        assert isinstance(box, Box)
        local = np.abs(at[:3, :3].T @ points.T - (at[:3, 3] @ at[:3, :3])[:, None])
        found |= (local[0] < box.x / 2) & (local[1] < box.y / 2) & (local[2] < box.z / 2)
    return found


def queries(source: Source, layout: Layout, postures: tuple[Array, Array], rng: Generator) -> Array:
    """Free starts and goals, shaped (query, 2, joint): in a target, near a named posture, or anywhere."""
    space, (states, hands), count = Space(layout.scene, source.group), postures, 6 * QUERIES
    ends, owners = np.empty((count, 2, space.dof)), frame_owners(space.arm, source.limbs)
    named = [[state.get(joint, 0.0) for joint in space.joints] for state in space.arm.group.states.values()]
    kinds, world = rng.random(count), sketch(space)
    for index, limb in enumerate(source.limbs):

        def unblocked(trials: Array, index: int = index) -> Array:
            kept = trials[~blocked_limbs(world, trials, owners, len(source.limbs))[index]]
            return rng.permutation(kept if len(kept) else trials[:1])

        picked = np.resize(unblocked(rng.choice(states, 4 * count)), ends.shape)
        if len(reaching := unblocked(states[inside(hands[index], layout.targets)][:800])) > 1:
            picked[:, 1] = rng.choice(reaching, count)
            picked[kinds < 0.3, 0] = rng.choice(reaching, count)[kinds < 0.3]
            if named:
                resting = rng.choice(named, count) + rng.normal(size=(count, space.dof)) * rng.uniform(
                    0, 0.5, (count, 1)
                )
                picked[kinds > 0.55, 0] = resting.clip(space.lower, space.upper)[kinds > 0.55]
        ends[..., limb.columns] = picked[..., limb.columns]
    return ends[space.free(ends).all(axis=1)]


def query_request(scene: Scene, group: str, start: Array, goal: Array, **more: object) -> Request:
    first, last = (dict(zip(scene.robot.group(group).joints, q.tolist(), strict=True)) for q in (start, goal))
    return Request(group, joint_goal(last), start=first, **more)  # type: ignore[arg-type]


def good_route(problem: Problem) -> Array | None:
    """WAYPOINTS states that keep the margin where there is room. The work is counted, so the seed decides."""
    found: list[Array] = []
    while len(found) < ROUTES and (path := sample_path(problem, SAMPLES // (1 + 7 * len(found)))) is not None:
        found.append(shortcut(problem.world, path, 40))
        if path_length(found[-1]) < 1.02 * math.dist(path[0], path[-1]):
            break
    if not found:
        return None
    best = min(found, key=path_length)
    for pull in (0.2, 0.05):
        controls = pulled(problem, best, 6, pull)
        if problem.space.free(route := as_route(even_basis(len(controls), 2 * WAYPOINTS) @ controls)).mean() > 0.95:
            return route
    return as_route(best)


def _routes_in(source: Source, layout: Layout, ends: Array, rng: Generator) -> Iterator[Array]:
    margin, tried = min(MARGIN * source.workspace.reach, 0.12), 0
    settings = Settings(seed=int(rng.integers(2**53)), margin=margin, resolution=1 / 16)
    try:
        problem = Problem(layout.scene, query_request(layout.scene, source.group, *ends[0], time=np.inf), settings)
    except (PlanningError, IndexError):
        return
    problem.world = problem.space.lenient_world()
    for pair in ends:
        problem.start, problem.goals = pair[0], pair[1:]
        straight = problem.looks_free(pair)
        if straight and rng.random() > STRAIGHT_KEPT:
            continue
        if (route := good_route(problem)) is not None:
            yield route
        if (tried := tried + 1) == QUERIES:
            return


def make_shard(job: tuple[Source, tuple[int, ...], int]) -> dict[str, Array]:
    source, seed, count = job
    routes, scenes = source.routes(seed, count)
    return {"routes": np.array(routes, np.float32), "scenes": np.array(scenes, np.int64)}


def view_shard(job: tuple[Source, tuple[int, ...], dict[str, Array], Kinematics, Lens]) -> dict[str, Array]:
    """The view of each route's query from each limb. Scenes are drawn again from their seeds, and never stored."""
    source, seed, shard, kinematics, lens = job
    views = []
    for index in np.unique(shard["scenes"]).tolist():
        space = Space(source.draw(*seed, index).scene, source.group)
        observer = Observer(space, limbs_with(space.arm, kinematics), lens)
        views += [observer.views(*route[[0, -1]].astype(float)) for route in shard["routes"][shard["scenes"] == index]]
    return {name: np.concatenate(parts, dtype=np.float16) for name, *parts in zip(View._fields, *views, strict=True)}
