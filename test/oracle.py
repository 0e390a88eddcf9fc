"""Judges trajectories with python-fcl and SciPy. It reads scenes and requests as plain data and calls no kernel.

A motion is replayed on the quintic that a controller draws, in steps of at most STEP in any joint.
"""

import xml.etree.ElementTree as ET
from functools import lru_cache
from typing import NamedTuple

import fcl
import numpy as np
from scipy.interpolate import PPoly
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation
from trimesh import Trimesh

STEP = 0.001
BLOCK = 64  # states that the broad phase treats as one
SLACK = 1e-7
TRUST = 0.7  # of a distance from FCL, which is iterative, when it is used to skip states
_ENDS = np.array([[1, 1, 1], [3, 4, 5], [6, 12, 20]])


def _numbers(node, attribute, default):
    return np.array((default if node is None else node.get(attribute, default)).split(), float)


@lru_cache(64)
def _joints_by_child(urdf):
    joints = {}
    for joint in ET.fromstring(urdf).findall("joint"):
        origin, axis, mimic = np.eye(4), _numbers(joint.find("axis"), "xyz", "1 0 0"), joint.find("mimic")
        origin[:3, :3] = Rotation.from_euler("xyz", _numbers(joint.find("origin"), "rpy", "0 0 0")).as_matrix()
        origin[:3, 3] = _numbers(joint.find("origin"), "xyz", "0 0 0")
        source = (joint if mimic is None else mimic).get("name" if mimic is None else "joint")
        follows = source, _numbers(mimic, "multiplier", "1")[0], _numbers(mimic, "offset", "0")[0]
        parent, unit = joint.find("parent").get("link"), axis / (np.linalg.norm(axis) or 1)
        joints[joint.find("child").get("link")] = joint.get("name"), joint.get("type"), parent, origin, unit, follows
    return joints


class Posture:
    """The robot in each of `states`, shaped (state, joint). Poses are shaped (state or 1, 4, 4)."""

    def __init__(self, scene, joints, states):
        self.scene, self.joints, self.states = scene, list(joints), np.atleast_2d(states)
        self._tree, self._poses = _joints_by_child(scene.robot.urdf), {}
        self._follows = {joint[0]: joint[5] for joint in self._tree.values()}

    def value(self, joint):
        source, multiplier, offset = self._follows[joint]
        if source != joint:
            return multiplier * self.value(source) + offset
        if joint in self.joints:
            return self.states[:, self.joints.index(joint)]
        return np.array([self.scene.positions.get(joint, 0.0)])

    def moves(self, link):
        while link in self._tree:
            name, _, link, _, _, _ = self._tree[link]
            while self._follows[name][0] != name:
                name = self._follows[name][0]
            if name in self.joints:
                return True
        return False

    def _link(self, link):
        if link not in self._tree:
            return self.scene.base[None]
        name, kind, parent, origin, axis, _ = self._tree[link]
        if kind not in ("revolute", "continuous", "prismatic"):
            return self.pose(parent) @ origin
        value, generator = self.value(name)[:, None, None], np.zeros((4, 4))
        if kind == "prismatic":
            generator[:3, 3] = axis
            return self.pose(parent) @ (origin + value * (origin @ generator))
        generator[:3, :3] = np.cross(np.eye(3), axis)
        turn = origin @ generator
        return self.pose(parent) @ (origin + np.sin(value) * turn + (1 - np.cos(value)) * (turn @ generator))

    def pose(self, frame):
        """Of a link, object, subframe or fixed frame."""
        scene, (owner, _, subframe) = self.scene, frame.partition("/")
        if frame in scene.robot.links:
            if frame not in self._poses:
                self._poses[frame] = self._link(frame)
            return self._poses[frame]
        if owner in scene.attached:
            held = scene.attached[owner]
            return self.pose(held.link) @ held.body.pose @ held.body.subframes.get(subframe, np.eye(4))
        if owner in scene.objects:
            return (scene.objects[owner].pose @ scene.objects[owner].subframes.get(subframe, np.eye(4)))[None]
        return scene.frames.get(frame, np.eye(4))[None]


class Solid(NamedTuple):
    name: str
    link: str  # empty in the world
    offset: np.ndarray
    body: fcl.CollisionObject
    half: np.ndarray  # of a box around its origin
    radius: float
    meets: str = "world robot"


def _shift(position):
    matrix = np.eye(4)
    matrix[:3, 3] = position
    return matrix


def _geometries(shape, scale=1.0, padding=0.0):
    """Yields FCL geometry, its offset and its half extents, grown as MoveIt grows it."""
    kind, here = type(shape).__name__, np.eye(4)
    if kind == "Box":
        size = np.array([shape.x, shape.y, shape.z]) * scale + 2 * padding
        yield fcl.Box(*size), here, size / 2
    elif kind == "Sphere":
        yield fcl.Sphere(shape.radius * scale + padding), here, np.full(3, shape.radius * scale + padding)
    elif kind in ("Cylinder", "Cone"):
        radius, height = shape.radius * scale + padding, shape.height * scale + 2 * padding
        yield getattr(fcl, kind)(radius, height), here, np.array([radius, radius, height / 2])
    elif kind == "Plane":
        normal = np.array([shape.a, shape.b, shape.c])
        here = _shift(-shape.d * normal / (normal @ normal))
        here[:3, :3] = Rotation.align_vectors([normal], [[0, 0, 1]])[0].as_matrix()
        yield fcl.Halfspace(np.array([0.0, 0.0, 1.0]), 0.0), here, np.array([np.inf, np.inf, 0.0])
    elif kind == "Cells":
        for *centre, half in shape.cubes:
            yield fcl.Box(*[2 * half] * 3), _shift(centre), np.full(3, half)
    else:
        mean = shape.vertices.mean(axis=0)
        vertices = mean + (shape.vertices - mean) * scale
        if padding:  # trimesh weighs each face by its angle at the vertex
            vertices = vertices + padding * Trimesh(shape.vertices, shape.faces, process=False).vertex_normals
        middle, model = (vertices.min(axis=0) + vertices.max(axis=0)) / 2, fcl.BVHModel()
        model.beginModel(len(vertices), len(shape.faces))
        model.addSubModel(vertices - middle, np.array(shape.faces))
        model.endModel()
        yield model, _shift(middle), np.ptp(vertices, axis=0) / 2


def _solids_of(name, link, shapes, base, meets="world robot", growth=()):
    for shape, at in shapes:
        for geometry, offset, half in _geometries(shape, *growth):
            radius = half[0] if isinstance(geometry, fcl.Sphere) else np.linalg.norm(half)
            yield Solid(name, link, base @ at @ offset, fcl.CollisionObject(geometry), half, radius, meets)


@lru_cache(64)
def _link_solids(robot, link):
    return list(_solids_of(link, link, robot.links[link], np.eye(4)))


def _solids(scene):
    carried = [(link, link, shapes, np.eye(4)) for link, shapes in scene.robot.links.items()]
    carried += [(name, held.link, held.body.shapes, held.body.pose) for name, held in scene.attached.items()]
    for entry in carried:
        growth = scene.scale.get(entry[1], 1.0), scene.padding.get(entry[1], 0.0)
        if growth != (1.0, 0.0):
            yield from _solids_of(*entry, "robot")
            yield from _solids_of(*entry, "world", growth)
        else:
            yield from _link_solids(scene.robot, entry[0]) if entry[0] == entry[1] else _solids_of(*entry)
    for name, body in scene.objects.items():
        yield from _solids_of(name, "", body.shapes, body.pose)


def _allowed(scene, a, b):
    held = scene.attached.get(a), scene.attached.get(b)
    if a == b or (all(held) and held[0].link == held[1].link):
        return True
    if (held[0] and b in held[0].touch_links) or (held[1] and a in held[1].touch_links):
        return True
    entry = scene.allowed.entries.get((a, b), scene.allowed.entries.get((b, a)))
    defaults = [scene.allowed.defaults[name] for name in (a, b) if name in scene.allowed.defaults]
    return entry if entry is not None else bool(defaults) and all(defaults)


def _checked_pairs(posture, solids):
    """Index pairs whose first solid moves."""
    names = list(dict.fromkeys(solid.name for solid in solids))
    moving = {solid.link for solid in solids if solid.link and posture.moves(solid.link)}
    movers = {solid.name for solid in solids if solid.link in moving}
    checked = np.array([[a in movers and not _allowed(posture.scene, a, b) for b in names] for a in names])
    owner = np.array([names.index(solid.name) for solid in solids])
    still, world = np.array([(solid.link not in moving, not solid.link) for solid in solids]).T
    to_world, to_robot = np.array([("world" in solid.meets, "robot" in solid.meets) for solid in solids]).T
    meet = np.where(world, to_world[:, None], to_robot[:, None] & to_robot)
    return np.nonzero(checked[owner][:, owner] & meet & (still | np.tri(len(solids), k=-1, dtype=bool)))


class Replay:
    """The solids of a scene along a posture's states."""

    def __init__(self, posture):
        self.posture, self.solids, self.count = posture, list(_solids(posture.scene)), len(posture.states)
        self.first, self.second = _checked_pairs(posture, self.solids)

    def _pose(self, index, states):
        solid = self.solids[index]
        poses = self.posture.pose(solid.link)
        return (poses[0] if len(poses) == 1 else poses[states]) @ solid.offset

    def _placed(self, pair, state):
        """Both bodies, moved together so that FCL works near the origin."""
        poses = self._pose(pair[0], state), self._pose(pair[1], state)
        for index, pose in zip(pair, poses, strict=True):
            self.solids[index].body.setTransform(fcl.Transform(pose[:3, :3], pose[:3, 3] - poses[0][:3, 3]))
        return self.solids[pair[0]].body, self.solids[pair[1]].body

    def distance(self, pair, state):
        """Zero or less in contact. FCL measures no distance to a plane, so that is zero too."""
        return fcl.distance(*self._placed(pair, state)) if np.isfinite(self.solids[pair[1]].radius) else 0.0

    def touches(self, pair, state):
        """FCL's test of a cylinder against a plane errs, so a plane is where two half spaces meet."""
        first, second = self._placed(pair, state)
        if not fcl.collide(first, second):
            return False
        if np.isinf(self.solids[pair[1]].radius):
            second.setRotation(second.getRotation() * [1, -1, -1])
            return bool(fcl.collide(first, second))
        return True

    def _travels(self):
        """(solid, state): a bound on how far any point of it has come."""
        by_link, travels = {}, np.zeros((len(self.solids), self.count))
        for index, solid in enumerate(self.solids):
            if len(poses := self.posture.pose(solid.link)) > 1:
                if solid.link not in by_link:
                    squares = np.diff(poses[:, :3], axis=0) ** 2
                    turns, shifts = squares[:, :, :3].sum(axis=(1, 2)) / 2, squares[:, :, 3].sum(axis=1)
                    by_link[solid.link] = np.sqrt(turns).cumsum(), np.sqrt(shifts).cumsum()
                turned, shifted = by_link[solid.link]
                travels[index, 1:] = shifted + turned * (np.linalg.norm(solid.offset[:3, 3]) + solid.radius)
        return travels

    def near(self, within=0.0, block=BLOCK):
        """Yields each pair and block of states that boxes and balls do not show to be `within` apart."""
        begins = np.arange(0, self.count, block)
        ends = np.minimum(begins + block, self.count) - 1
        middles, self.travels = (begins + ends) // 2, self._travels()
        stray = np.maximum(
            self.travels[:, ends] - self.travels[:, middles], self.travels[:, middles] - self.travels[:, begins]
        )
        poses = np.array([np.broadcast_to(self._pose(i, middles), (len(begins), 4, 4)) for i in range(len(stray))])
        half, radius = np.array([s.half for s in self.solids]), np.array([s.radius for s in self.solids])
        centres, reach = poses[..., :3, 3], stray + radius[:, None]
        apart = np.linalg.norm(centres[self.first] - centres[self.second], axis=-1)
        pair, at = np.nonzero(apart <= reach[self.first] + reach[self.second] + within)
        a, b, close = self.first[pair], self.second[pair], np.ones(len(pair), bool)
        for ball, box in ((a, b), (b, a)):
            local = np.einsum("nji,nj->ni", poses[box, at, :3, :3], centres[ball, at] - centres[box, at])
            outside = np.linalg.norm(np.maximum(np.abs(local) - half[box], 0), axis=1)
            close &= outside <= reach[ball, at] + stray[box, at] + within
        for i in np.flatnonzero(close):
            yield (a[i], b[i]), begins[at[i]], ends[at[i]]

    def contact(self):
        """Two names and a state's index, or None."""
        cleared = {}
        for pair, state, end in self.near():
            state, travel = max(state, cleared.get(pair, 0)), self.travels[pair[0]] + self.travels[pair[1]]
            while state <= end:
                room = TRUST * self.distance(pair, state)
                if room < 1e-3 and self.touches(pair, state):
                    return self.solids[pair[0]].name, self.solids[pair[1]].name, int(state)
                state = cleared[pair] = max(state + 1, travel.searchsorted(travel[state] + room))
        return None


def contact(scene, joints, states):
    """Two names and the index of a state in which they touch, or None."""
    return Replay(Posture(scene, joints, states)).contact()


def least_distance(scene, joints, states, within=0.3, world_only=False):
    """Over all checked pairs and states, at most `within`; zero in contact."""
    replay = Replay(Posture(scene, joints, states))
    pairs = [
        (pair, state) for pair, state, _ in replay.near(within, 1) if not (world_only and replay.solids[pair[1]].link)
    ]
    return max(min([within, *(replay.distance(pair, state) for pair, state in pairs)]), 0.0)


def _inside(shape, points):
    kind, radial = type(shape).__name__, np.hypot(points[:, 0], points[:, 1])
    if kind == "Box":
        return (np.abs(points) <= np.array([shape.x, shape.y, shape.z]) / 2 + SLACK).all(axis=1)
    if kind == "Sphere":
        return np.linalg.norm(points, axis=1) <= shape.radius + SLACK
    if kind == "Mesh":
        planes = ConvexHull(shape.vertices).equations
        return (points @ planes[:, :3].T + planes[:, 3] <= SLACK).all(axis=1)
    radius = shape.radius * (0.5 - points[:, 2] / shape.height if kind == "Cone" else 1.0)
    return (radial <= radius + SLACK) & (np.abs(points[:, 2]) <= shape.height / 2 + SLACK)


def holds(constraint, posture):
    """In every state of the posture."""
    if hasattr(constraint, "function"):  # a user's own, which only its test can judge independently
        return True
    if hasattr(constraint, "joint"):
        error = posture.value(constraint.joint) - constraint.position + constraint.below + SLACK
        if posture.scene.robot.joints[constraint.joint].kind == "continuous":
            error = np.nan_to_num(error, posinf=0.0) % (2 * np.pi)
        return ((error >= 0) & (error <= constraint.below + constraint.above + 2 * SLACK)).all()
    local = np.linalg.inv(posture.pose(constraint.frame)) @ posture.pose(constraint.link)
    if hasattr(constraint, "region"):
        points = local @ [*constraint.offset, 1.0]
        return np.any([_inside(shape, points @ np.linalg.inv(at)[:3].T) for shape, at in constraint.region], 0).all()
    wanted = Rotation.from_quat(constraint.orientation)
    error = wanted.inv() * Rotation.from_matrix(local[:, :3, :3])
    angles = wanted.apply(error.as_rotvec()) if constraint.rotation_vector else error.as_euler("XYZ")
    return (np.abs(angles) <= np.add(constraint.tolerances, SLACK)).all()


def controller_curve(times, knots):
    """The quintic through positions, velocities and accelerations shaped (knot, 3, joint)."""
    span = np.diff(times)[:, None]
    (p, v, a), (p1, v1, a1) = knots[:-1].swapaxes(0, 1), knots[1:].swapaxes(0, 1)
    missing = np.array([p1 - p - v * span - a * span**2 / 2, (v1 - v - a * span) * span, (a1 - a) * span**2])
    high = np.linalg.solve(_ENDS, missing.reshape(3, -1)).reshape(missing.shape)
    return PPoly(np.array([high[2] / span**5, high[1] / span**4, high[0] / span**3, a / 2, v, p]), times)


def replay_times(curve):
    spans = np.diff(curve.x)
    speeds = np.abs(curve(curve.x[:-1] + np.linspace(0, 1, 5)[:, None] * spans, 1)).max(axis=(0, 2))
    counts = np.append(0, np.ceil(1.1 * speeds * spans / STEP).clip(4).cumsum())
    return np.interp(np.arange(counts[-1] + 1), counts, curve.x)


def faults(scene, request, trajectory):
    """Every reason why a controller should not run this answer to the request."""
    joints, times, knots = trajectory.joints, trajectory.nanoseconds * 1e-9, trajectory.knots
    if not np.isfinite(knots).all() or (np.diff(trajectory.nanoseconds) <= 0).any():
        return ["values are not finite, or times do not increase"]
    scene, curve, found = scene.with_positions(request.start), controller_curve(times, knots), []
    at = replay_times(curve)
    posture, end = Posture(scene, joints, curve(at)), Posture(scene, joints, knots[-1, 0])
    if touching := Replay(posture).contact():
        found.append(f"{touching[0]} touches {touching[1]} after {at[touching[2]]:.4f} s")
    start = np.array([scene.positions[name] for name in joints])
    if np.abs(knots[0, 0] - start).max() > SLACK or knots[0, 1:].any() or knots[-1, 1:].any():
        found.append("it does not begin at the start and at rest, or does not end at rest")
    if not any(all(holds(part, end) for part in goal) for goal in (request.goal, *request.alternatives)):
        found.append("it meets no goal")
    found += [f"it breaks {part}" for part in request.path_constraints if not holds(part, posture)]
    peaks = [np.abs(curve(at, order)).max(axis=0) for order in (1, 2, 3)]
    scalings = {"velocity": request.velocity_scaling, "acceleration": request.acceleration_scaling, "jerk": 1.0}
    for j, name in enumerate(joints):
        joint, values = scene.robot.joints[name], posture.states[:, j]
        if values.min() < min(joint.lower, start[j]) - SLACK or values.max() > max(joint.upper, start[j]) + SLACK:
            found.append(f"{name} leaves its range")
        for peak, (rate, scaling) in zip(peaks, scalings.items(), strict=True):
            if peak[j] > getattr(joint, rate) * scaling * (1 + 1e-4):
                found.append(f"{name} passes its {rate} limit")
    return found


def assert_sound(scene, request, response):
    assert response, response.message
    assert faults(scene, request, response.trajectory) == []
