"""PyBullet as a state check, as the paper gives it to BIT*."""

import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ...extras import import_extra
from ...geometry.poses import quaternion
from ...geometry.shapes import Box, Mesh
from ...robot.model import Robot
from ...scene.scene import Scene

_INERTIAL = '<inertial><mass value="1"/><inertia ixx="1" ixy="0" ixz="0" iyy="1" iyz="0" izz="1"/></inertial>'


def _for_bullet(robot: Robot) -> bytes:
    """PyBullet warns of each link without a mass, and cannot read very long lines."""
    root = ElementTree.fromstring(robot.urdf)
    root[:] = [*root.findall("link"), *root.findall("joint")]
    for link in root.findall("link"):
        link[:] = [*link.findall("collision"), ElementTree.fromstring(_INERTIAL)]
    ElementTree.indent(root)
    return ElementTree.tostring(root)


@cache
def _simulation(robot: Robot) -> tuple[Any, int, dict[str, int], list[int]]:
    """The client, the robot's body, its joints' indices, and a list for the obstacles."""
    bullet = import_extra("pybullet", "peers")
    client = import_extra("pybullet_utils.bullet_client", "peers").BulletClient(bullet.DIRECT)
    with tempfile.TemporaryDirectory() as folder:
        (urdf := Path(folder, "robot.urdf")).write_bytes(_for_bullet(robot))
        body = client.loadURDF(str(urdf), useFixedBase=True)
    joints = {client.getJointInfo(body, index)[1].decode(): index for index in range(client.getNumJoints(body))}
    return client, body, joints, []


def bullet_check(scene: Scene, joints: Sequence[str]) -> Callable[[Sequence[float]], bool]:
    """Of the robot against boxes and meshes. It leaves out self-collision, which favours the planner that uses it."""
    client, robot, indices, obstacles = _simulation(scene.robot)
    while obstacles:
        client.removeBody(obstacles.pop())
    for body in scene.objects.values():
        for shape, at in body.shapes:
            if isinstance(shape, Box):
                made = client.createCollisionShape(client.GEOM_BOX, halfExtents=[shape.x / 2, shape.y / 2, shape.z / 2])
            else:
                assert isinstance(shape, Mesh)
                corners = shape.faces.ravel().tolist()
                made = client.createCollisionShape(client.GEOM_MESH, vertices=shape.vertices.tolist(), indices=corners)
            where = body.pose @ at
            obstacles.append(client.createMultiBody(0, made, -1, where[:3, 3].tolist(), quaternion(where)))
    moved, place, closest = [indices[name] for name in joints], client.resetJointState, client.getClosestPoints

    def is_free(state: Sequence[float]) -> bool:
        for index, value in zip(moved, state, strict=True):
            place(robot, index, value)
        return not any(point[3] >= moved[0] for other in obstacles for point in closest(robot, other, 0.0))

    return is_free
