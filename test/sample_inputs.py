"""Messages and files that use every field, and ways to damage them."""

import copy
import struct

import numpy as np
from planner_cases import JOINTS, LEFT, RIGHT, TOOL, cube_mesh, named, tool_pose

ROOT = "world"
QUARTER = [0, 0, 0.5**0.5, 0.5**0.5]
JUNK = [
    *(None, True, "", "x", "...", "é/", "1e999", "nan", b"\7", [], {}, [[]], [None], ["..."], {"x": []}, {"?": 1}),
    *(0, -1, 1, 2, 3, 5, 255, 2**31, 10**400, 0.5, -1e-9, 1e-300, 1e6, 1e300, np.nan, np.inf, -np.inf),
    *([0, 0, 0], [0, 0, 0, 0], [1e6] * 3, [np.nan] * 3, [[1, 2, 3]] * 3, TOOL, "lbr_A1", "<octomap>", "table", "cup"),
]
NEW_FORMAT = """kitchen
* tall shelf
1 0 0
0 0 0.70710678 0.70710678
2
box
0.1 0.2 0.3
0.5 0 0
0 0 0 1
0 0 0 0
cylinder
0.05 0.4
0 0 1
0 0 0 1
1 0 0 1
1
top
0 0 2
0 0 0 1
* tile
0 0 0
0 0 0 1
1
mesh
3 1
0 0 0
1 0 0
0 1 0
0 1 2
0 0 3
0 0 0 1
0 0 0 0
0
.
"""
OLD_FORMAT = "old\n* lamp\n2\ncone\n0.1 0.5\n1 2 3\n0 0 0 1\n0 0 0 0\nplane\n0 0 1 0.5\n0 0 0\n0 0 0 1\n0 0 0 0\n.\n"


def at(x=0.0, y=0.0, z=0.0, turn=(0, 0, 0, 1)):
    return {"position": {"x": x, "y": y, "z": z}, "orientation": dict(zip("xyzw", turn, strict=True))}


def ball(name, pose=None, shape_pose=None, radius=0.1, **fields):
    shapes = {"primitives": [{"type": 2, "dimensions": [radius]}], "primitive_poses": [shape_pose or at()]}
    return {"id": name, "pose": pose or at(), **shapes, **fields}


def octree(cells, binary, corner=(-32768,) * 3, size=65536):
    """OctoMap's stream for cubes given as (x, y, z, edge) in voxels. An odd corner's empty neighbours are free."""
    half = size // 2
    corners = [tuple(corner[k] + half * (child >> k & 1) for k in range(3)) for child in range(8)]
    inside = [{c for c in cells if all(0 <= c[k] - low[k] < half for k in range(3))} for low in corners]
    codes = [
        2 if (*low, half) in held else 3 if held else sum(low) % 2 for low, held in zip(corners, inside, strict=True)
    ]
    deeper = [
        octree(held, binary, low, half) if code == 3 else b""
        for low, held, code in zip(corners, inside, codes, strict=True)
    ]
    if binary:
        return struct.pack("<H", sum(code << 2 * child for child, code in enumerate(codes))) + b"".join(deeper)
    leaves = [b"", struct.pack("<fB", -2.0, 0), struct.pack("<fB", 0.8, 0), b""]
    mask = sum(bool(code) << child for child, code in enumerate(codes))
    return struct.pack("<fB", 3.5, mask) + b"".join(
        leaves[code] + more for code, more in zip(codes, deeper, strict=True)
    )


def octomap_diff(data, binary, **outer):
    tree = {"id": "OcTree", "binary": binary, "resolution": 0.05, "data": np.frombuffer(data, np.int8).tolist()}
    return {"is_diff": True, "world": {"octomap": {"octomap": tree, **outer}}}


def whole_scene():
    vertices, faces = cube_mesh(0.05)
    mesh = {
        "vertices": [dict(zip("xyz", vertex, strict=True)) for vertex in vertices.tolist()],
        "triangles": [{"vertex_indices": face} for face in faces.tolist()],
    }
    table = {
        "id": "table",
        "header": {"frame_id": "étagère 1", "stamp": {"sec": 1, "nanosec": 2}},
        "pose": at(0.06, 0.01, 0.3),
        "operation": 0,
        "primitives": [{"type": 1, "dimensions": [0.1, 0.1, 0.6]}, {"type": 4, "dimensions": [0.1, 0.001]}],
        "primitive_poses": [at(), at(0.3)],
        "meshes": [mesh],
        "mesh_poses": [at(0, 0, 0.3, QUARTER)],
        "planes": [{"coef": [0.0, 0.0, 1.0, 0.5]}],
        "plane_poses": [at()],
        "subframe_names": ["top"],
        "subframe_poses": [at(z=0.3)],
    }
    changes = [table, ball("007", at(2.0)), {"id": "007", "operation": 3, "pose": at(-0.6)}, ball("no", at(y=2.0))]
    cup = {"link_name": TOOL, "object": ball("cup", at(z=0.03), radius=0.02), "touch_links": [TOOL], "weight": 0.0}
    shelf = {"translation": {"x": 0.5, "y": 0.0, "z": 0.0}, "rotation": at()["orientation"]}
    octomap = octomap_diff(octree({(-12, 8, 2, 2), (3, -20, 5, 1)}, True), True, origin=at(), header={"frame_id": ""})
    return {
        "robot_state": {
            "joint_state": {"name": [*JOINTS], "position": RIGHT.tolist()},
            "attached_collision_objects": [cup],
        },
        "fixed_frame_transforms": [{"header": {"frame_id": "étagère 1"}, "child_frame_id": ROOT, "transform": shelf}],
        "link_padding": [{"link_name": "lbr_link_7", "padding": 0.001}],
        "link_scale": [{"link_name": "lbr_link_6", "scale": 1.1}],
        "world": {"collision_objects": changes, **octomap["world"]},
        "is_diff": False,
    }


def whole_request():
    joints = [
        {"joint_name": n, "position": q, "tolerance_above": 0.001, "tolerance_below": 0.001}
        for n, q in named(LEFT).items()
    ]
    region = {
        "primitives": [{"type": 2, "dimensions": [0.01]}],
        "primitive_poses": [at(*tool_pose(LEFT)[:3, 3].tolist())],
    }
    position = {"link_name": "cup", "target_point_offset": {"x": 0.0, "y": 0.0, "z": 0.01}, "constraint_region": region}
    level = {
        "link_name": TOOL,
        "header": {"frame_id": "table/top"},
        "orientation": at(turn=(0, 1, 0, 0))["orientation"],
    }
    level |= {f"absolute_{axis}_axis_tolerance": 1.0 + 6 * (axis == "z") for axis in "xyz"} | {"parameterization": 0}
    seed = {"joint_names": [*JOINTS], "points": [{"positions": q.tolist()} for q in (RIGHT, 0.1 * LEFT, LEFT)]}
    return {
        "group_name": "arm",
        "planner_id": "trajopt",
        "start_state": {"joint_state": {"name": ["lbr_A3"], "position": [0.001], "velocity": [0.0]}, "is_diff": True},
        "goal_constraints": [{"joint_constraints": joints}, {"position_constraints": [position]}],
        "path_constraints": {
            "orientation_constraints": [level],
            "joint_constraints": [joints[6] | {"tolerance_above": 1.0}],
        },
        "reference_trajectories": [{"joint_trajectory": [seed]}],
        "allowed_planning_time": 30.0,
        "num_planning_attempts": 1,
        "max_velocity_scaling_factor": 0.5,
        "max_acceleration_scaling_factor": 0.5,
        "max_cartesian_speed": 2.0,
        "cartesian_speed_limited_link": TOOL,
    }


def _places(message):
    for key in list(message) if isinstance(message, dict) else range(min(len(message), 3)):
        yield message, key
        if isinstance(message[key], dict | list):
            yield from _places(message[key])


def spoil(rng, message):
    """Replace, drop or repeat one value, in place."""
    places = list(_places(message))
    (holder, key), draw = places[rng.integers(len(places))], rng.random()
    if draw < 0.1:
        del holder[key]
    elif draw < 0.2 and isinstance(holder, list):
        holder.append(holder[key])
    else:
        holder[key] = copy.deepcopy(JUNK[rng.integers(len(JUNK))])


def garbled(rng, content):
    """With one stretch of bytes cut off, dropped, repeated or overwritten."""
    begin = int(rng.integers(len(content)))
    end = len(content) if rng.random() < 0.1 else begin + int(rng.integers(1, 9))
    words = [
        b"",
        content[begin:end] * 2,
        rng.bytes(min(end - begin, 8)),
        b"-1",
        b"nan",
        b"9e99",
        b"0",
        b"99999999999",
        b"\n",
        b"\xff" * 2,
    ]
    return content[:begin] + words[rng.integers(len(words))] + content[end:]
