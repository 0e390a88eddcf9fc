"""Between our 4x4 poses and viser's positions and (w, x, y, z) quaternions."""

from viser import SceneNodeHandle

from ..arrays import Array
from ..geometry.poses import pose, quaternion


def place(node: SceneNodeHandle, where: Array) -> None:
    x, y, z, w = quaternion(where)
    node.wxyz, node.position = (w, x, y, z), where[:3, 3]


def pose_of(node: SceneNodeHandle) -> Array:
    w, x, y, z = node.wxyz
    return pose(node.position.tolist(), (x, y, z, w))
