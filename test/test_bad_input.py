"""Bad input is refused by name, files as people save them read as clean ones, and limits refuse quickly."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
import yaml
from planner_cases import JOINTS, LEFT, RIGHT, TOOL, collision, cube_mesh, empty_cell, puck
from sample_inputs import NEW_FORMAT, at, ball, octomap_diff, octree, whole_request, whole_scene

import mgmp_planner as mp
from mgmp_planner import bounds
from mgmp_planner.answer import answer
from mgmp_planner.bench.large_inputs import boulder
from mgmp_planner.cli import main
from mgmp_planner.files import read_mapping
from mgmp_planner.messages.problem import request_message, scene_message
from mgmp_planner.robot.load import parse_robot
from mgmp_planner.robot.sources import bundled_files

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
TREE = octree({(3, 4, 5, 1)}, True)


def world(*objects):
    return {"world": {"collision_objects": list(objects)}}


def shape(kind, *dimensions):
    return world({"id": "thing", "primitives": [{"type": kind, "dimensions": list(dimensions)}]})


def mesh(vertices, *triangles):
    return world({"id": "thing", "meshes": [{"vertices": vertices, "triangles": list(triangles)}]})


def state(names, positions):
    return {"robot_state": {"joint_state": {"name": names, "position": positions}}}


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (shape(1, 1, np.nan, 1), "'thing'.*finite"),
        (shape(2, np.inf), "'thing'.*finite"),
        (shape(3, 1, -0.1), "'thing'.*Cylinder radius"),
        (shape(1, 1, 1), "3 dimensions, not 2"),
        (shape(5, 1), "type 5"),
        (world(ball("thing", at(np.nan))), "'thing'.*finite"),
        (world(ball("thing", at(1e9))), "within 1e"),
        (world(ball("thing") | {"primitive_poses": [at(), at()]}), "2 primitive_poses for 1"),
        (world(ball("thing", subframe_names=["a"])), "1 names but 0 values"),
        (world(ball("thing", header={"frame_id": "nowhere"})), "unknown frame 'nowhere'"),
        (world(ball("thing", operation=7)), "operation 7"),
        (world(ball("thing", primitves=[])), "primitves.*primitives"),
        (world(ball("")), "id cannot be used"),
        (world({"id": "thing"}), "no shapes"),
        (world({"id": "ghost", "operation": 3}), "ghost"),
        (world({"id": "thing", "planes": [{"coef": [0, 0, 0, 1]}]}), "normal"),
        (mesh(TRIANGLE, [0, 1, 3]), "vertex index 3"),
        (mesh(TRIANGLE, [0, 1, -1]), "vertex index -1"),
        (mesh(TRIANGLE, [0, 1, 2**32]), "whole numbers"),
        (mesh(TRIANGLE, [0, 1]), "three numbers"),
        (mesh([*TRIANGLE[:2], [0, np.nan, 0]], [0, 1, 2]), "finite"),
        (state(JOINTS, [0]), "7 names but 1 values"),
        (state(["elbow"], [0]), "unknown joint 'elbow'"),
        (state(["lbr_A1"], [np.inf]), "finite"),
        (state(["lbr_A1", "lbr_A1"], [0, 1]), "two different values"),
        ({"robot_state": {"attached_collision_objects": [{"link_name": "paw", "object": ball("cup")}]}}, "'paw'"),
        ({"link_padding": [{"link_name": TOOL, "padding": -0.1}]}, "padding of lbr_link_ee"),
        ({"link_scale": [{"link_name": TOOL, "scale": 0}]}, "scale of lbr_link_ee"),
        ({"allowed_collision_matrix": {"entry_names": ["a", "b"], "entry_values": [{"enabled": [1, 1]}]}}, "rows"),
        (octomap_diff(TREE[:-1], True), "octomap.*truncated"),
        (octomap_diff(TREE + b"\0\0", True), "after its tree ends"),
        (octomap_diff(TREE, False), "binary = false"),
        (octomap_diff(b"\3\0" * 40, True), "deeper than 16"),
        ({"world": {"octomap": {"octomap": {"id": "ColorOcTree", "data": [0]}}}}, "ColorOcTree"),
        ({"world": {"octomap": {"octomap": {"id": "OcTree", "data": [0, 0]}}}}, "resolution"),
    ],
)
def test_a_bad_scene_is_refused_by_name(message, cause):
    with pytest.raises(mp.InputError, match=cause):
        mp.apply_scene(empty_cell(), message)


def robot(*joints, links="abc", inside=""):
    parts = [f'<link name="{name}">{inside}</link>' for name in links]
    parts += [f'<joint name="{a}{b}" type="fixed"><parent link="{a}"/><child link="{b}"/></joint>' for a, b in joints]
    return f"<robot>{''.join(parts)}</robot>"


@pytest.mark.parametrize(
    ("urdf", "cause"),
    [
        (robot("ab", "bc", "ca"), "cycle"),
        (robot("bc", "cb"), "cycle"),
        (robot("ab", "bc", "ac"), "cycle"),
        (robot("ab"), "no joint connects"),
        (robot("ab", "bz"), "unknown link.*'z'"),
        (robot(links="a", inside=collision('<mesh filename="gone.stl"/>')), "cannot find the mesh gone.stl"),
        (robot(links="a", inside=collision('<mesh filename="http://robot.invalid/a.stl"/>')), "not a local file"),
        (robot(links="a", inside=collision('<box size="1 -1 1"/>')), "link 'a'.*Box y"),
        (robot("ab", "bc")[:-3], "well-formed"),
        (f'<!DOCTYPE robot [<!ENTITY more SYSTEM "more.xml">]>{robot(links="a", inside="&more;")}', "entity"),
    ],
)
def test_a_bad_urdf_is_refused_by_name(urdf, cause):
    with pytest.raises(mp.InputError, match=cause):
        parse_robot(urdf, "<robot/>")


def test_a_description_that_arrives_as_text_is_never_run_as_xacro():
    urdf = puck().urdf.replace('name="r"', 'name="${1/0}" xmlns:xacro="http://www.ros.org/wiki/xacro"')
    assert parse_robot(urdf, "<robot/>").name == "${1/0}"


def test_misspelt_settings_and_limits_are_refused():
    with pytest.raises(mp.InputError, match=r"clearence.*clearance"):
        mp.Settings().changed({"clearence": 0.1})
    with pytest.raises(mp.InputError, match=r"max_velocty.*max_velocity"):
        parse_robot(puck().urdf, "<robot/>", {"joint_limits": {"x": {"max_velocty": 1}}})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.yaml", "", "empty"),
        ("a.yaml", "- 1", "mapping"),
        ("a.yaml", "world:\n\tcollision_objects: []", "line 2"),
        ("a.yaml", "name: a\nname: b", "'name' appears twice"),
        ("a.yaml", "name: a\n---\nname: b\n---\n", "2 documents.*--once"),
        ("a.yaml", "name: !!python/object/apply:os.getcwd []", "tag"),
        ("a.yaml", "world: &w {collision_objects: [*w]}", "alias"),
        ("a.yaml", "name: caf\udce9", "a.yaml.*UTF-8"),
        ("a.json", '{"world": {', "line 1"),
        ("a.json", "[" * 100_000, "recursion"),
        ("a.scene", NEW_FORMAT[:-12], "'tile'.*ends"),
        ("a.scene", NEW_FORMAT.replace("0.05", "0,05"), "line 12"),
        ("a.scene", NEW_FORMAT.replace("box", "torus"), "'torus' on line 6"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_by_name(tmp_path, kuka, name, content, cause):
    (tmp_path / name).write_bytes(content.encode(errors="surrogateescape"))
    with pytest.raises(mp.InputError, match=cause):
        mp.load_scene(kuka, tmp_path / name)


def echoed(message):
    """As `ros2 topic echo --once` prints it."""
    return re.sub(r"operation: (\d)", r'operation: "\\x0\1"', yaml.safe_dump(message, allow_unicode=True)) + "---\n"


WAYS_TO_SAVE = {
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.encode("utf-16"),
    "exponents": lambda text: re.sub(r"\b0\.001\b", "1e-3", text).encode(),
    "whole numbers": lambda text: re.sub(r"\.0\b", "", text).encode(),
    "decimal points": lambda text: re.sub(r"(?m)^([ -]+\d+)(,?)$", r"\1.0\2", text).encode(),
    "spaces": lambda text: ("\n" + text.replace("\n", "  \n") + "\n\n").encode(),
}


def understood(robot, scene, request):
    scene, asked = mp.read_request(mp.apply_scene(mp.Scene(robot), scene), request)
    return scene_message(scene), request_message(asked)


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
@pytest.mark.parametrize("suffix", ["yaml", "json"])
def test_messages_as_people_save_them(tmp_path, kuka, way, suffix):
    read, write = [], echoed if suffix == "yaml" else lambda message: json.dumps(message, indent=2, ensure_ascii=False)
    for message in (whole_scene(), whole_request()):
        (path := tmp_path / f"scène 1.{suffix}").write_bytes(WAYS_TO_SAVE[way](write(message)))
        read.append(read_mapping(path))
    assert understood(kuka, *read) == understood(kuka, whole_scene(), whole_request())


def test_yaml_as_people_type_it(tmp_path, kuka):
    (path := tmp_path / "typed.yml").write_text(
        "---\n# bench\nworld:\n  collision_objects:\n"
        "  - &first {id: 007, primitives: [{type: Box, dimensions: [.5, +1, 2E-1]}], pose: {position: {x: 2}}}\n"
        "  - {<<: *first, id: no}\n  - {<<: *first, id: 1.10, operation: ADD, header: null}\nis_diff: False\n...\n"
    )
    objects = mp.load_scene(kuka, path).objects
    assert {name: body.shapes[0].shape for name, body in objects.items()} == dict.fromkeys(
        ["007", "no", "1.10"], mp.Box(0.5, 1, 0.2)
    )


@pytest.mark.parametrize("way", ["Windows", "exponents", "whole numbers"])
def test_a_scene_file_as_people_save_it(tmp_path, kuka, way):
    text = NEW_FORMAT.replace("tall shelf", "étagère haute").replace("0.05", "0.001")
    (tmp_path / "clean.scene").write_text(text, "utf-8")
    (tmp_path / "saved.SCENE").write_bytes(WAYS_TO_SAVE[way](text.replace("\n", " \n")))
    clean, saved = (scene_message(mp.load_scene(kuka, tmp_path / name)) for name in ("clean.scene", "saved.SCENE"))
    assert saved == clean


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_a_robot_as_people_save_it(tmp_path, way):
    (folder := tmp_path / "mon bras é").mkdir()
    trimesh.Trimesh(*cube_mesh(0.02)).export(folder / "pièce 1.stl")
    texts = {
        "r.urdf": re.sub("<sphere[^>]*>", '<mesh filename="pièce 1.stl"/>', puck().urdf).replace("><", ">\n<"),
        "r.srdf": '<?xml version="1.0"?>\n<robot><group name="é"><chain base_link="l0" tip_link="l2"/></group></robot>',
        "limits.yaml": "joint_limits:\n  x:\n    has_velocity_limits: True\n    max_velocity: 0.001\n",
    }
    for name, text in texts.items():
        (folder / name).write_bytes(WAYS_TO_SAVE[way](text))
    loaded = mp.load_robot(*(folder / name for name in texts))
    assert (loaded.groups["é"].joints, loaded.joints["x"].velocity) == (("x", "y"), 0.001)
    assert len(loaded.links["l2"][0].shape.faces) == 12


def lists_in(message):
    for value in message.values() if isinstance(message, dict) else message:
        if isinstance(value, list):
            yield value
        if isinstance(value, list | dict):
            yield from lists_in(value)


@pytest.mark.parametrize("part", [0, 1])
def test_any_list_that_ros2_topic_echo_cut_short_is_refused_with_the_cure(kuka, part):
    messages = whole_scene(), whole_request()
    for entries in [entries for entries in lists_in(messages[part]) if len(entries) != 3]:  # no triple is cut
        last, entries[-1] = entries[-1], "..."
        with pytest.raises(mp.InputError, match="--full-length"):
            understood(kuka, *messages)
        entries[-1] = last


def test_bad_input_on_the_command_line_is_one_line_and_status_2(tmp_path, capsys):
    (path := tmp_path / "scene.yaml").write_text(echoed(shape(2, -1)))
    request = Path(bundled_files("kuka").urdf).parents[1] / "examples" / "kuka_request.yaml"
    assert main(["plan", "--robot", "kuka", "--scene", str(path), "--request", str(request)]) == 2
    assert re.fullmatch(r"mgmp: .*scene.yaml: object 'thing': Sphere radius .*\n", capsys.readouterr().err)


@pytest.mark.parametrize("kind", ["objects", "mesh", "held mesh", "goals"])
def test_a_large_input_gives_way_to_the_request_s_time(kind):
    vertices, faces = boulder(100_000, 0, 0.01)
    large = {"id": "large", "meshes": [{"vertices": vertices, "triangles": faces}]}
    scene = {
        "objects": world(*(ball(str(index), at(3)) for index in range(1000))),
        "mesh": world(large),
        "held mesh": {"robot_state": {"attached_collision_objects": [{"link_name": TOOL, "object": large}]}},
    }.get(kind)
    asked = whole_request() | {"allowed_planning_time": 1e-9}
    asked["goal_constraints"] *= 1000 if kind == "goals" else 1
    response = answer(empty_cell(), asked, mp.Settings(), scene)
    assert response.code == mp.ErrorCode.TIMED_OUT and "reading" in response.message


def aliases(levels):
    return "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(levels))


def past_each_limit(folder):
    """Files, and the limit that each one passes."""
    with (folder / "huge.yaml").open("wb") as file:
        file.truncate(bounds.MAX_FILE_BYTES + 1)
    yield "huge.yaml", bounds.MAX_FILE_BYTES
    full = b"\xff\xff" + 8 * (b"\xff\xff" + 8 * (b"\xff\xff" + 8 * b"\xaa\xaa"))
    for _ in range(4):
        full = b"\xff\xff" + 8 * full
    data = np.frombuffer(b"\x0f\0" + 2 * full, np.uint8)
    np.save(folder / "cells.npy", data)
    yield "cells.npy", bounds.MAX_CELLS
    count = bounds.MAX_TRIANGLES + 1
    for name, content, limit in (
        ("fields.json", '{"name": [' + "[]," * bounds.MAX_FILE_FIELDS + "[]]}", bounds.MAX_FILE_FIELDS),
        ("nested.yaml", "[" * 500, bounds.MAX_NESTING),
        ("aliases.yaml", aliases(60), bounds.MAX_ALIASED_VALUES),
        ("objects.json", json.dumps(world(*[{"id": "a"}] * (bounds.MAX_OBJECTS + 1))), bounds.MAX_OBJECTS),
        ("triangles.scene", f"s\n* a\n1\nmesh\n3 {count}\n", bounds.MAX_TRIANGLES),
        (
            "matrix.json",
            json.dumps({"allowed_collision_matrix": {"entry_names": ["a"] * 5001}}),
            bounds.MAX_MATRIX_NAMES,
        ),
    ):
        (folder / name).write_text(content)
        yield name, limit


CAPPED = """
import resource, sys
import numpy as np
import mgmp_planner as mp
from mgmp_planner.geometry.octomap import decode_octomap

robot = mp.bundled_robot("kuka")
mp.load_scene, decode_octomap(bytes(2), True, 1.0)
used = resource.getpagesize() * int(open("/proc/self/statm").read().split()[0])
resource.setrlimit(resource.RLIMIT_AS, (used + 2**28,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(sum(resource.getrusage(0)[:2])) + 20,) * 2)
for path in sys.argv[1:]:
    try:
        decode_octomap(np.load(path), True, 0.1) if path.endswith("npy") else mp.load_scene(robot, path)
    except mp.InputError as error:
        print(error)
"""


def test_input_past_a_limit_is_refused_in_little_memory_and_time(tmp_path):
    limits = dict(past_each_limit(tmp_path))
    command = [sys.executable, "-c", CAPPED, *(str(tmp_path / name) for name in limits)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True, cwd=Path(__file__).parents[1]).stdout
    assert re.findall(r"past the limit of ([\d,]+)", lines) == [f"{limit:,}" for limit in limits.values()]


def test_the_limits_on_requests_and_held_objects():
    with pytest.raises(mp.InputError, match="waypoints in a seed is past the limit"):
        mp.Seed(JOINTS, np.linspace(RIGHT, LEFT, bounds.MAX_SEED_POINTS + 1))
    with pytest.raises(mp.InputError, match="path constraints is past the limit"):
        mp.Request("arm", (), path_constraints=mp.joint_goal({"lbr_A1": 0}) * (bounds.MAX_CONSTRAINTS + 1))
    held = [{"link_name": TOOL, "object": ball(str(index))} for index in range(bounds.MAX_HELD + 1)]
    with pytest.raises(mp.InputError, match="attached objects is past the limit"):
        mp.apply_scene(empty_cell(), {"robot_state": {"attached_collision_objects": held}})
