"""One group of a robot as the kernels see it: what moves, what stands still, and which pairs must keep apart."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..bounds import require_at_most
from ..errors import context
from ..geometry.pieces import joined, moved
from ..geometry.poses import transformed
from ..geometry.solid import Solid
from ..geometry.spheres import bounding_ball
from ..kernels import tables
from ..kernels.vectors import LANES
from ..recent import Recent
from ..robot.chain import Chain
from ..scene.scene import Scene
from .limbs import limbs_of

LEAST_GAP = 1e-5  # metres, for each metre of reach: several times float32's error in the kinematics


class Part(NamedTuple):
    """A link or a held object. A padded one is there twice: grown against the world, and bare against the robot."""

    name: str
    link: str
    frame: int
    pose: Array  # in that frame
    solid: Solid
    meets_world: bool = True
    meets_robot: bool = True


def _parts(scene: Scene, chain: Chain) -> list[Part]:
    parts = [Part(name, name, *chain.links[name], solid) for name, solid in scene.robot.solids.items()]
    for name, held in scene.attached.items():
        frame, offset = chain.links[held.link]
        parts.append(Part(name, held.link, frame, offset @ held.body.pose, held.solid))
    for index, part in enumerate(list(parts)):
        if part.frame and (part.link in scene.padding or part.link in scene.scale):
            grown = part.solid.padded(scene.scale.get(part.link, 1.0), scene.padding.get(part.link, 0.0))
            parts[index] = part._replace(meets_world=False)
            parts.append(part._replace(solid=grown, meets_robot=False))
    for part in parts:
        part.solid.fitted()
    return sorted(parts, key=lambda part: part.frame)


def _may_touch(scene: Scene, a: Part, b: Part) -> bool:
    if not (a.meets_robot and b.meets_robot) or (
        a.link == b.link and a.name in scene.attached and b.name in scene.attached
    ):
        return True
    for held, other in ((a, b), (b, a)):
        if held.name in scene.attached and other.name in scene.attached[held.name].touch_links:
            return True
    return scene.allowed.allows(a.name, b.name)


class Arm:
    """Shared between requests and threads; never changed once made."""

    def __init__(self, scene: Scene, group: str) -> None:
        robot = scene.robot
        self.group = robot.group(group)
        self.joints = [robot.joints[name] for name in self.group.joints]
        self.hands = self.group.tips or (self.joints[-1].child,)  # the links whose paths are drawn
        self.chain = Chain(robot, self.group.joints, scene.positions)
        require_at_most(len(self.joints), tables.MAX_JOINTS, f"joints in group {group!r}")
        require_at_most(len(self.chain.frames), tables.MAX_FRAMES, f"frames that group {group!r} moves")
        self.lower, self.upper = np.array([(joint.lower, joint.upper) for joint in self.joints]).T.copy()
        self.wraps = np.array([joint.wraps for joint in self.joints])
        self.limits = self._limits(scene)
        parts = _parts(scene, self.chain)
        self.bodies = [part for part in parts if part.frame]
        still = [part for part in parts if not part.frame]
        frames = self.chain.frames
        self.table = tables.World.one(
            dof=len(self.joints), frames=frames, frame_count=len(frames), first_frame=1, end_frame=len(frames)
        )
        self._fill_bodies()
        self.reach = self._reach()
        self.least_gap = LEAST_GAP * (1.0 + self.reach)
        self._fill_self_pairs(scene)
        self._fill_still_parts(scene, still)

    def _limits(self, scene: Scene) -> Array:
        """Shaped (velocity, acceleration, jerk; joint). A mimic's own limits bind its source."""
        limits = np.array([(joint.velocity, joint.acceleration, joint.jerk) for joint in self.joints]).T.copy()
        for joint in scene.robot.joints.values():
            if joint.mimic and joint.mimic.multiplier and joint.mimic.source in self.group.joints:
                for row, rate in enumerate(("velocity", "acceleration", "jerk")):
                    if rate in joint.sources:
                        column = self.group.joints.index(joint.mimic.source)
                        limits[row, column] = min(
                            limits[row, column], getattr(joint, rate) / abs(joint.mimic.multiplier)
                        )
        return limits

    def _fill_bodies(self) -> None:
        frames, rows = self.chain.frames.rows, []
        pieces: list[Array] = []
        spheres = np.empty((0, 5))
        for part in self.bodies:
            own = part.solid.spheres.copy()
            own[:, :3] = transformed(own[:, :3], part.pose)
            first_piece = sum(map(len, pieces))
            pieces.append(moved(part.solid.pieces.rows, part.pose))
            ranges = len(spheres), len(spheres) + len(own), first_piece, first_piece + len(pieces[-1])
            rows.append((part.frame, *ranges, part.solid.only_spheres, bounding_ball(own)))
            spheres = np.concatenate([spheres, own])
        self.body_frames = np.array([part.frame for part in self.bodies], int)
        frames["first_body"] = np.searchsorted(self.body_frames, np.arange(len(frames)))
        frames["end_body"] = np.searchsorted(self.body_frames, np.arange(len(frames)), side="right")
        for frame in frames[1:]:
            if frame["first_body"] < frame["end_body"]:
                frame["bound"] = bounding_ball(spheres[rows[frame["first_body"]][1] : rows[frame["end_body"] - 1][2]])
        self.spheres = spheres  # rows as in Solid.spheres, in their bodies' frames
        self.sphere_frames = np.repeat(self.body_frames, np.array([row[2] - row[1] for row in rows], int))
        self.table.set(
            bodies=tables.Body.table(rows),
            body_count=len(rows),
            spheres=spheres.astype(np.float32),
            pieces=joined(pieces),
        )

    def _reach(self) -> float:
        """No point of a body is ever further from the root."""
        frames = self.chain.frames.rows
        self.frame_reach = reaches = [0.0]
        for frame in frames[1:]:
            joint = self.joints[frame["variable"]]
            ends = (abs(frame["multiplier"] * end + frame["offset"]) for end in (joint.lower, joint.upper))
            slide = max(ends) if frame["sliding"] else 0.0
            reaches.append(reaches[frame["parent"]] + math.hypot(*frame["pose"][3, :3]) + slide)
        return float((reaches + np.linalg.norm(frames["bound"][:, :3], axis=1) + frames["bound"][:, 3].clip(0)).max())

    def _fill_self_pairs(self, scene: Scene) -> None:
        frames = self.chain.frames.rows
        gaps = np.full((len(self.bodies),) * 2, tables.ALLOWED, np.float32)
        partners = np.zeros((len(frames), math.ceil(len(frames) / LANES)), np.int64)
        rigid = []
        for i, a in enumerate(self.bodies):
            for j, b in enumerate(self.bodies[:i]):
                if _may_touch(scene, a, b):
                    continue
                if a.frame == b.frame:
                    rigid.append((i, -1 - j, 0))
                else:
                    gaps[i, j] = self.least_gap
                    partners[a.frame, b.frame // LANES] |= 1 << b.frame % LANES
        lineage = np.eye(len(frames), dtype=np.int64)
        for index, parent in enumerate(frames["parent"][1:], 1):
            lineage[index] += lineage[parent]
        self.self_gaps, self.limbs = gaps, limbs_of(frames, partners)
        self.rigid_pairs = tables.Near.table(rigid)  # their distance never changes, so one check settles it
        self.table.set(self_gaps=gaps, partners=partners, shared_depth=lineage @ lineage.T - 1)

    def _fill_still_parts(self, scene: Scene, still: list[Part]) -> None:
        """Parts that the group does not move are obstacles, like the world's."""
        checked = [[not _may_touch(scene, body, part) for body in self.bodies] for part in still]
        self.still = [part for part, row in zip(still, checked, strict=True) if any(row)]
        counts = np.array([len(part.solid.pieces) for part in self.still], int)
        self.still_pieces = joined(moved(part.solid.pieces.rows, part.pose) for part in self.still)
        self.still_names = [part.name for part, count in zip(self.still, counts, strict=True) for _ in range(count)]
        rows = np.array([row for row in checked if any(row)], bool).reshape(len(self.still), len(self.bodies))
        self.still_gaps = np.where(np.repeat(rows, counts, axis=0).T, 0.0, tables.ALLOWED)


_arms: Recent[Arm] = Recent(32)


def arm_for(scene: Scene, group: str) -> Arm:
    planned = scene.robot.group(group).joints
    held = tuple(value for name, value in scene.positions.items() if name not in planned)
    with context("an attached object"):
        attached = tuple((name, entry.key) for name, entry in scene.attached.items())
    growth = tuple(scene.padding.items()), tuple(scene.scale.items())
    return _arms.get((scene.robot, group, held, attached, growth, scene.allowed.key), lambda: Arm(scene, group))
