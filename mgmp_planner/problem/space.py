"""One group among one scene's obstacles: the collision queries that every planner shares."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..geometry.pieces import joined
from ..geometry.poses import inverse
from ..kernels import contacts, exact, packs, tables
from ..kernels.kinematics import PLACED
from ..kernels.memory import Table
from ..kernels.point_distance import field_at
from ..kernels.probes import allow_neighbours
from ..kernels.vectors import LANES
from ..recent import Recent
from ..scene.scene import Scene
from .arm import arm_for
from .budget import Budget

TOUCHING = 1e-4  # metres beyond the least gap; a state that is closer counts as in contact
FIELD_RANGE = 2.0  # obstacles further than this beyond the group's reach are left out

NEIGHBOURS = 0.01  # metres
_lenient_gaps: Recent[Array] = Recent(32)


class Contact(NamedTuple):
    first: str  # a link or held object that the group moves
    second: str
    distance: float  # zero if they overlap


def _aligned(count: int) -> Array:
    """Zeroed float32 Lanes that each fill one cache line."""
    space = np.zeros((count + 1) * LANES, np.float32)
    skip = -space.ctypes.data % 64 // 4
    return space[skip : skip + count * LANES].reshape(count, LANES)


class Space:
    """States are arrays shaped (..., joint), in the order of `joints`. A Space serves one thread at a time."""

    def __init__(self, scene: Scene, group: str, budget: Budget | None = None, resolution: float = 1 / 32) -> None:
        self.scene, self.arm, self.budget = scene, arm_for(scene, group), budget or Budget()
        self.joints, self.dof = self.arm.group.joints, len(self.arm.joints)
        self.current = np.array([scene.positions[name] for name in self.joints])
        self.lower = np.where(np.isinf(self.arm.lower), self.current - 2 * math.pi, self.arm.lower)
        self.upper = np.where(np.isinf(self.arm.upper), self.current + 2 * math.pi, self.arm.upper)
        self.world = self.arm.table.copy()
        self.world.set(lower=self.lower, upper=self.upper, resolution=resolution, budget=self.budget.table)
        self._place_obstacles()
        self._reserve_scratch()

    def _place_obstacles(self) -> None:
        arm, field = self.arm, self.scene.field
        rows = tables.Piece.table(joined([field.pieces.rows]))
        kept, keys = packs.within_reach(
            rows, len(rows), np.array(self.scene.base.T, order="C"), arm.reach + FIELD_RANGE
        )
        self._kept = kept[keys.argsort(kind="stable")]
        self.obstacles = tables.Piece.table(joined([arm.still_pieces, rows.rows.take(self._kept)]), (arm, field))
        self.first_object, count = len(arm.still_pieces), len(self.obstacles)
        self._hollow_rooms()
        pack_count = math.ceil(count / LANES)
        boxes = _aligned(tables.PACK_FIELDS * (pack_count + math.ceil(pack_count / LANES)))
        errors = packs.pack_obstacles(self.obstacles, count, boxes)
        turns = 2e-7 * arm.reach * np.abs(self.current[arm.wraps]).sum()  # float32 blurs a joint that has wound far
        self._least_gaps = np.full((len(arm.bodies), pack_count * LANES), tables.ALLOWED, np.float32)
        self._least_gaps[:, : self.first_object] = arm.still_gaps
        self._least_gaps[:, self.first_object : count] = self._object_gaps()
        self._least_gaps += errors + (arm.least_gap + turns)
        self._gaps = self._least_gaps.copy()
        self._frame_gaps = np.empty((len(arm.chain.frames), pack_count * LANES), np.float32)
        self.world.set(
            obstacles=self.obstacles,
            obstacle_count=count,
            pack_count=pack_count,
            packs=boxes,
            gaps=self._gaps,
            frame_gaps=self._frame_gaps,
            self_gaps=arm.self_gaps + np.float32(turns),
        )
        packs.summarise_gaps(self.world)

    def _hollow_rooms(self) -> None:
        """A closed mesh around the robot is a room: costs must not push the robot out of it."""
        rows = self.obstacles.rows
        for index in np.flatnonzero(rows["kind"][self.first_object :] == tables.TRIANGLES) + self.first_object:
            hand = np.array(self.arm.chain.frame_poses(self.current)[-1:, :3, 3])
            rows["hollow"][index] = field_at(tables.Piece.table(rows[index : index + 1]), 1, hand)[0][0] < 0

    def _object_gaps(self) -> Array:
        """Zero or ALLOWED, for each body and each piece of the world."""
        allowed, field, bodies = self.scene.allowed, self.scene.field, self.arm.bodies
        plain = np.array(
            [0.0 if body.meets_world and not allowed.defaults.get(body.name) else tables.ALLOWED for body in bodies]
        )
        if allowed.names.isdisjoint(self.scene.objects):
            return plain[:, None]
        gaps = np.repeat(plain[:, None], len(field.names), axis=1)
        for column, name in enumerate(field.names):
            if name in allowed.names:
                gaps[:, column] = [
                    0.0 if b.meets_world and not allowed.allows(b.name, name) else tables.ALLOWED for b in bodies
                ]
        return gaps[:, field.owners[self._kept]]

    def _reserve_scratch(self) -> None:
        frames, bodies = len(self.arm.chain.frames), len(self.arm.bodies)
        sizes = {"q": self.dof, "spread": self.dof, "placed": PLACED * frames, "sweeps": frames**2, "balls": 4 * frames}
        self._lanes = _aligned(sum(sizes.values()))
        address, row = self._lanes.ctypes.data, self.world.rows[0]
        for name, size in sizes.items():
            row[name], address = address, address + size * self._lanes.strides[0]
        self._lanes[2 * self.dof : 2 * self.dof + 9 : 4] = 1.0  # the root frame's axes
        self.world.set(
            q=self._lanes,  # so that the world keeps all of it alive
            near=np.empty(bodies * (bodies + len(self.obstacles)), tables.Near.dtype),
            rows=np.empty(tables.MAX_ROWS, tables.Row.dtype),
        )

    def _obstacle_name(self, other: int) -> str:
        if other < 0:
            return self.arm.bodies[-1 - other].name
        if other < self.first_object:
            return self.arm.still_names[other]
        return self.scene.field.names[self.scene.field.owners[self._kept[other - self.first_object]]]

    def contacts(self, state: Any, within: float = TOUCHING) -> list[Contact]:
        """The pairs within this distance of their gap in one state, on exact geometry, the closest first."""
        q = self.arm.chain.states(state)[0]
        pairs = exact.close_pairs(self.world, q, within).tolist()
        rigid = self.arm.rigid_pairs
        if len(rigid) and (index := exact.first_touching(self.world, q, rigid, len(rigid))) >= 0:
            pairs.append([rigid.rows["body"][index], rigid.rows["other"][index], 0.0])
        found = [
            Contact(self.arm.bodies[int(p[0])].name, self._obstacle_name(int(p[1])), max(p[2], 0.0)) for p in pairs
        ]
        return sorted(found, key=lambda contact: contact.distance)

    def lenient_world(self) -> Table[tables.World]:
        """A copy in which links may touch if their spheres meet in every posture. It steers, and grants nothing."""
        world = self.world.copy()
        if (gaps := _lenient_gaps.find(self.arm)) is None:
            world.set(self_gaps=(gaps := self.arm.self_gaps.copy()))
            allow_neighbours(world, NEIGHBOURS)
            _lenient_gaps.put(self.arm, gaps)
        world.set(self_gaps=gaps)
        return world

    def keep_clearance(self, clearance: float, ends: Array) -> None:
        """From now on stay this far from the world; a pair that is closer in one of the `ends` keeps nearly that."""
        self._gaps[:] = self._least_gaps
        self._gaps[:, self.first_object :] += clearance
        packs.summarise_gaps(self.world)
        for q in self.arm.chain.states(ends) if clearance else ():
            for body, other, distance, gap in exact.close_pairs(self.world, q, 1e-3):
                if other >= self.first_object:
                    place = int(body), int(other)
                    self._gaps[place] = min(gap, max(self._least_gaps[place], distance - min(1e-3, distance / 2)))
        packs.summarise_gaps(self.world)

    def free(self, states: Any) -> Array:
        """Which states keep every gap. Quick; `contacts` gives the full verdict on one state."""
        return exact.free_states(self.world, self.arm.chain.states(states)).reshape(np.shape(states)[:-1])

    def clearance(self, states: Any, within: float = 0.5, exact_below: float = math.inf) -> tuple[Array, Array]:
        """Each state's least signed distance beyond the gaps, at most `within`, and its gradient.

        Spheres stand in for exact geometry, which is quicker, while they are further than `exact_below`.
        """
        values, gradients = contacts.clearances(
            self.world, self.arm.chain.states(states), float(within), float(exact_below)
        )
        return values.reshape(np.shape(states)[:-1]), gradients.reshape(np.shape(states))

    def obstacle_cost(self, states: Any, margin: float, exact_below: float = math.inf) -> tuple[Array, Array]:
        """CHOMP's cost of each state, summed over pairs, and its gradient.

        At distance d it is margin/2 - d in contact, (margin - d)² / (2 margin) within the margin, and zero beyond.
        """
        values, gradients = contacts.obstacle_costs(
            self.world, self.arm.chain.states(states), float(margin), float(exact_below)
        )
        return values.reshape(np.shape(states)[:-1]), gradients.reshape(np.shape(states))

    def locate(self, frame: str) -> tuple[int, Array]:
        """The index of the kinematic frame that carries a named frame, and its pose there."""
        link, offset = self.scene.locate(frame)
        if link is None:
            return 0, inverse(self.scene.base) @ offset
        index, link_offset = self.arm.chain.links[link]
        return index, link_offset @ offset

    def pose(self, frame: str, states: Any) -> Array:
        """Of a link, object or subframe in the planning frame, shaped (..., 4, 4)."""
        index, offset = self.locate(frame)
        return self.scene.base @ self.arm.chain.frame_poses(states)[..., index, :, :] @ offset
