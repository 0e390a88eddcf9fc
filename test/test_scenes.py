"""Scenes, diffs and scene files, with the meanings that MoveIt gives them."""

import zlib

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import Posture, contact, least_distance
from planner_cases import (
    HOME,
    JOINTS,
    TOOL,
    chain_robot,
    collision,
    cube_mesh,
    empty_cell,
    every_planner,
    line_is_blocked,
    puck,
    request,
    solved,
    tool_pose,
)
from random_problems import random_pose, random_shape, random_state
from sample_inputs import NEW_FORMAT, OLD_FORMAT, QUARTER, at, ball, octomap_diff, octree

import mgmp_planner as mp
from mgmp_planner.files import read_mapping
from mgmp_planner.robot.load import parse_robot
from mgmp_planner.scene import objects

ADD, REMOVE, APPEND, MOVE = range(4)
HAND = tool_pose(HOME)[:3, 3]


def diff(scene, *changes, **fields):
    return mp.apply_scene(scene, {"is_diff": True, "world": {"collision_objects": list(changes)}, **fields})


def attach(scene, change, link=TOOL, touch_links=()):
    entry = {"link_name": link, "object": change, "touch_links": list(touch_links)}
    return diff(scene, robot_state={"is_diff": True, "attached_collision_objects": [entry]})


def centres(scene, name):
    """Of an object's shapes, in the planning frame."""
    body = scene.attached[name].body if name in scene.attached else scene.objects[name]
    return np.array([(scene.frame_pose(name) @ pose)[:3, 3] for _, pose in body.shapes])


def near(*rows):
    return pytest.approx(np.array(rows), abs=1e-9)


def touching(scene):
    """The pairs in contact, on which the independent checker must agree."""
    space = mp.Space(scene, "arm")
    pairs = {(found.first, found.second) for found in space.contacts(space.current)}
    assert bool(pairs) == bool(contact(scene, space.joints, space.current))
    return pairs


def test_a_shape_is_placed_by_its_frame_its_object_and_its_own_pose():
    scene = diff(empty_cell(HOME), ball("a", at(1, 0, 0, QUARTER), at(0.5), header={"frame_id": "/lbr_link_4"}))
    expected = Posture(scene, JOINTS, HOME).pose("lbr_link_4")[0] @ [1, 0.5, 0, 1]
    assert centres(scene, "a") == near(expected[:3])
    assert centres(scene.with_positions({"lbr_A1": 1.0}), "a") == near(expected[:3])  # resolved once


def test_a_lone_shape_lends_its_pose_to_an_object_that_has_none():
    subframe = {"subframe_names": ["top"], "subframe_poses": [at(z=0.1)]}
    scene = diff(empty_cell(), ball("lent", None, at(1), **subframe), ball("own", at(y=1), at(1), **subframe))
    assert scene.frame_pose("lent/top")[:3, 3] == near(1, 0, 0.1)
    assert scene.frame_pose("own/top")[:3, 3] == near(0, 1, 0.1)
    scene = diff(scene, *({"id": name, "operation": MOVE, "pose": at(z=2)} for name in ("lent", "own")))
    assert (centres(scene, "lent"), centres(scene, "own")) == (near([0, 0, 2]), near([1, 0, 2]))


def test_add_replaces_and_append_extends():
    scene = diff(empty_cell(), ball("a", at(1)), ball("a", at(2), subframe_names=["old"], subframe_poses=[at()]))
    scene = diff(scene, ball("a", at(y=5), at(z=1), operation=APPEND), ball("b", at(3), operation=APPEND))
    assert (centres(scene, "a"), centres(scene, "b")) == (near([2, 0, 0], [2, 0, 1]), near([3, 0, 0]))
    assert not scene.objects["a"].subframes


def test_move_takes_a_whole_list_of_shape_poses():
    scene = diff(empty_cell(), ball("a", at(1)), ball("a", at(1), at(z=1), operation=APPEND))
    move = {"id": "a", "operation": b"\3", "pose": at(2), "primitive_poses": [at(y=1), at(y=2)]}
    assert centres(diff(scene, move), "a") == near([2, 1, 0], [2, 2, 0])
    with pytest.raises(mp.InputError, match="1 poses for the 2 shapes"):
        diff(scene, move | {"primitive_poses": [at()]})


def test_an_object_may_be_placed_on_one_from_the_same_message():
    table = ball("table", at(1, 0, 0, QUARTER), subframe_names=["edge"], subframe_poses=[at(0.5)])
    scene = diff(empty_cell(), table, ball("cup", at(z=1), header={"frame_id": "table/edge"}))
    assert centres(scene, "cup") == near([1, 0.5, 1])


def test_remove_takes_allowed_contacts_along_and_spares_the_octomap():
    scene = with_octomap(diff(empty_cell(HOME), ball("a", at(*HAND)), ball("b", at(2))), {(90, 0, 0, 1)}, True)
    scene = diff(scene.allowing("a", "lbr_link_7"), {"id": "a", "operation": REMOVE})
    assert list(scene.objects) == ["b", "<octomap>"]
    assert ("lbr_link_7", "a") in touching(diff(scene, ball("a", at(*HAND))))
    assert list(diff(scene, {"operation": REMOVE}).objects) == ["<octomap>"]


def test_a_whole_scene_replaces_the_world_and_a_diff_leaves_it():
    scene = diff(empty_cell(), ball("old", at(2))).allowing("old", "lbr_link_1")
    world = {"world": {"collision_objects": [ball("new", at(3))]}}
    assert list(mp.apply_scene(scene, world | {"is_diff": True}).objects) == ["old", "new"]
    whole = mp.apply_scene(scene, world)
    assert list(whole.objects) == ["new"] and not whole.allowed.allows("old", "lbr_link_1")
    assert list(scene.objects) == ["old"]


def test_attaching_takes_an_object_where_it_stands_and_detaching_leaves_it_where_it_is():
    scene = attach(diff(empty_cell(HOME), ball("cup", at(*(HAND - [0, 0, 0.2])))), {"id": "cup"})
    assert not scene.objects and centres(scene, "cup") == near(HAND - [0, 0, 0.2])
    scene = attach(scene.with_positions({"lbr_A1": np.pi / 2}), {"id": "cup", "operation": REMOVE}, "")
    assert not scene.attached and centres(scene, "cup") == near([-HAND[1], HAND[0], HAND[2] - 0.2])


def test_attaching_with_geometry_and_appending():
    scene = attach(diff(empty_cell(HOME), ball("cup", at(2))), ball("cup", at(z=0.2)), touch_links=["lbr_link_7"])
    assert not scene.objects and centres(scene, "cup") == near(HAND - [0, 0, 0.2])
    scene = attach(scene, ball("cup", None, None, 0.05, operation=APPEND), touch_links=["lbr_link_6"])
    assert len(centres(scene, "cup")) == 2 and scene.attached["cup"].touch_links == {"lbr_link_6", "lbr_link_7"}
    in_world = ball("jug", at(1, 1, 1), header={"frame_id": scene.robot.planning_frame})
    assert centres(attach(scene, in_world), "jug") == near([1, 1, 1])


def test_an_empty_id_detaches_all_from_a_link_or_from_the_robot():
    scene = attach(attach(empty_cell(), ball("a", at(z=0.3))), ball("b", at(0.5)), "lbr_link_4")
    assert list(attach(scene, {"operation": REMOVE}).attached) == ["b"]
    assert set(attach(scene, {"operation": REMOVE}, "").objects) == {"a", "b"}


def test_a_state_that_is_no_diff_drops_attachments_even_in_a_diff():
    scene, state = attach(empty_cell(), ball("a", at(z=0.3))), {"joint_state": {"name": ["lbr_A1"], "position": [0]}}
    assert not diff(scene, robot_state=state).attached
    assert diff(scene, robot_state=state | {"is_diff": True}).attached and diff(scene, robot_state={}).attached


def test_touch_links_are_not_implied_and_bodies_on_one_link_never_collide():
    def holding(*touch_links):
        scene = attach(empty_cell(HOME), ball("a", at(z=0.05), radius=0.02), "lbr_link_7", touch_links)
        return attach(scene, ball("b", at(z=0.07), radius=0.02), "lbr_link_7", ["lbr_link_7"])

    assert touching(holding()) == {("a", "lbr_link_7")}
    assert not touching(holding("lbr_link_7"))


@pytest.mark.parametrize(
    ("entry", "defaults", "allowed"),
    [
        (None, {}, False),
        (True, {}, True),
        (None, {"pot": True}, True),
        (None, {"l2": True}, True),
        (None, {"pot": True, "l2": False}, False),
        (False, {"pot": True, "l2": True}, False),
        (True, {"pot": False}, True),
    ],
)
def test_the_allowed_collision_matrix(entry, defaults, allowed):
    names = ["l2", "pot"] if entry is not None else ["l1", "other"]
    matrix = {
        "entry_names": names,
        "entry_values": [{"enabled": [False, bool(entry)]}, {"enabled": [bool(entry), False]}],
    }
    matrix |= {"default_entry_names": list(defaults), "default_entry_values": list(defaults.values())}
    scene = diff(mp.Scene(puck()), ball("pot"), allowed_collision_matrix=matrix)
    assert touching(scene) == (set() if allowed else {("l2", "pot")})


def test_a_diff_s_matrix_replaces_the_whole_unless_it_has_only_defaults():
    scene = diff(mp.Scene(puck()), ball("pot")).allowing("l2", "pot")
    only_defaults = {"default_entry_names": ["pot"], "default_entry_values": [False]}
    assert not touching(diff(scene, allowed_collision_matrix=only_defaults))
    assert touching(diff(scene, allowed_collision_matrix={"entry_names": ["l1"], "entry_values": [{"enabled": [0]}]}))


@every_planner
def test_an_allowed_contact_frees_one_object_and_no_other(planner):
    scene = empty_cell().with_object("curtain", mp.Box(2, 0.01, 3), (1.2, 0, 0))
    for link in scene.robot.links:
        scene = scene.allowing(link, "curtain")
    assert solved(scene, request(planner)).trajectory.length == pytest.approx(2)
    assert solved(scene.with_object("ball", mp.Sphere(0.05), HAND), request(planner)).trajectory.length > 2.001


@pytest.mark.parametrize(
    ("fields", "reach"),
    [
        ({"link_padding": [{"link_name": "l2", "padding": 0.05}]}, 0.07),
        ({"link_scale": [{"link_name": "l2", "scale": 2.0}]}, 0.04),
        (
            {"link_padding": [{"link_name": "l2", "padding": 0.05}], "link_scale": [{"link_name": "l2", "scale": 2}]},
            0.09,
        ),
    ],
)
def test_padding_and_scale_grow_a_link_and_what_it_holds(fields, reach):
    scene = attach(mp.Scene(puck()), ball("load", at(y=1), radius=0.02), "l2")
    for y, body in ((0, "l2"), (1, "load")):
        assert touching(diff(scene, ball("pot", at(0.099 + reach, y)), **fields)) == {(body, "pot")}
        assert not touching(diff(scene, ball("pot", at(0.101 + reach, y)), **fields))


def test_padding_does_not_count_against_the_robot_itself(kuka):
    assert not touching(empty_cell().with_padding(dict.fromkeys(kuka.links, 0.3)))


def test_a_padded_mesh_grows_along_its_vertex_normals():
    vertices, faces = cube_mesh(0.1)
    scene = mp.Scene(puck()).with_object("plank", mp.Mesh(vertices * [3, 1, 0.2], faces), (0, 1, 0))
    scene = scene.attaching("plank", "l2").with_padding({"l2": 0.03})
    grown = 0.02 + 0.03 / 3**0.5
    for gap, pairs in ((-1e-3, {("plank", "lid")}), (1e-3, set())):
        assert touching(scene.with_object("lid", mp.Box(1, 1, 0.1), (0, 1, 0.05 + grown + gap))) == pairs


def test_a_plane_is_a_sheet_and_a_cone_points_up():
    plane = {"id": "wall", "planes": [{"coef": [2, 0, 0, -1]}], "plane_poses": [at(0, 0, 0, QUARTER)]}
    cone = {"id": "cone", "primitives": [{"type": 4, "dimensions": [1.0, 0.4]}], "primitive_poses": [at(2, 0, -0.25)]}
    scene = diff(mp.Scene(puck()), plane, cone)
    for x, y, names in ((0, 0.47, []), (0, 0.49, ["wall"]), (0, 0.53, []), (1.87, 0, []), (1.89, 0, ["cone"])):
        assert [name for _, name in touching(scene.with_positions({"x": x, "y": y}))] == names


@every_planner
@pytest.mark.parametrize("kind", ["plane", "cone", "octomap"])
def test_planners_go_round_every_kind_of_shape(planner, kind):
    scene = {
        "plane": empty_cell().with_object("wall", mp.Plane(1, 0, 0, -0.5)),
        "cone": empty_cell().with_object("cone", mp.Cone(0.6, 0.15), (HAND[0], 0, 0.3)),
        "octomap": with_octomap(empty_cell(), {(11, y, z, 1) for y in (-1, 0) for z in range(12)}, False),
    }[kind]
    assert line_is_blocked(scene)
    solved(scene, request(planner))


def test_a_robot_inside_a_closed_mesh_is_free_as_in_moveit():
    scene = (
        mp.Scene(puck()).with_object("room", mp.Mesh(*cube_mesh(1.5))).with_object("pot", mp.Sphere(0.1), (0.5, 0, 0))
    )
    for planner in ("auto", "chomp"):
        assert solved(scene, request(planner, mp.joint_goal({"x": 1, "y": 0}))).trajectory.length < 1.1


def with_octomap(scene, cells, binary, **outer):
    return mp.apply_scene(scene, octomap_diff(octree(cells, binary), binary, **outer))


@settings(max_examples=25)
@given(
    st.dictionaries(st.tuples(*[st.integers(-4096, 4095)] * 3), st.sampled_from([1, 2, 4]), min_size=1), st.booleans()
)
def test_an_octomap_decodes_to_its_occupied_cells(blocks, binary):
    cells = {(8 * x + edge, 8 * y, 8 * z + edge, edge) for (x, y, z), edge in blocks.items()}
    cubes = with_octomap(empty_cell(), cells, binary).objects["<octomap>"].shapes[0].shape.cubes / 0.05
    assert {(*np.round(cube[:3] - cube[3]), round(2 * cube[3])) for cube in cubes} == cells


def test_an_octomap_is_posed_replaced_kept_and_cleared():
    scene = mp.Scene(puck()).with_object("camera", mp.Sphere(0.01), (1, 0, 0))
    scene = with_octomap(scene, {(0, 20, 0, 1)}, True, header={"frame_id": "camera"}, origin=at(0, 0, 0, QUARTER))
    assert touching(scene) == {("l2", "<octomap>")}
    assert not touching(scene.allowing("l2", "<octomap>")) and not touching(with_octomap(scene, {(9, 9, 9, 1)}, False))
    for tree, kept in (({"id": ""}, True), ({"id": "cleared"}, False)):
        assert bool(touching(mp.apply_scene(scene, {"is_diff": True, "world": {"octomap": {"octomap": tree}}}))) == kept


def test_a_fixed_frame_reads_opposite_to_tf():
    frame = {
        "header": {"frame_id": "bench"},
        "child_frame_id": "l0",
        "transform": {"translation": [1, 2, 0], "rotation": QUARTER},
    }
    scene = diff(mp.Scene(puck()), ball("a", at(1), header={"frame_id": "bench"}), fixed_frame_transforms=[frame])
    assert centres(scene, "a") == near([1, 3, 0])


@pytest.mark.parametrize("kind", ["planar", "floating"])
def test_a_virtual_joint_carries_the_robot(kind):
    joint = f'<virtual_joint name="base" type="{kind}" parent_frame="odom" child_link="l0"/>'
    robot = parse_robot(
        puck().urdf, f'<robot>{joint}<group name="arm"><link name="l1"/><link name="l2"/></group></robot>'
    )
    base = {"joint_names": ["base"], "transforms": [{"translation": [5, 0, 0], "rotation": QUARTER}]}
    scene = diff(mp.Scene(robot), ball("pot", at(5, 0.5)), robot_state={"multi_dof_joint_state": base})
    assert touching(scene.with_positions({"x": 0.5})) == {("l2", "pot")}
    end = solved(scene, request("auto", mp.position_goal("l2", (5, 1, 0), "odom"))).trajectory.positions[-1]
    assert end == pytest.approx([1, 0], abs=2e-4)


def test_only_contacts_of_what_the_group_moves_count():
    base = collision('<box size="1 1 0.1"/>')
    robot = chain_robot(("lift", "prismatic", "0 0 1", "0 0 1", (-1, 1), collision('<sphere radius="0.1"/>')))
    urdf = robot.urdf.replace('<link name="l0"/>', f'<link name="l0">{base}</link>')
    scene = mp.Scene(parse_robot(urdf, '<robot><group name="arm"><joint name="lift"/></group></robot>'))
    assert not touching(scene.with_object("floor", mp.Box(2, 2, 0.1)))
    assert touching(scene.with_positions({"lift": -0.9})) == {("l1", "l0")}


def test_scene_files_old_and_new(tmp_path, kuka):
    (tmp_path / "new.scene").write_text(NEW_FORMAT)
    (tmp_path / "old.scene").write_text(OLD_FORMAT)
    new, old = mp.load_scene(kuka, tmp_path / "new.scene"), mp.load_scene(kuka, tmp_path / "old.scene")
    assert [shape for shape, _ in new.objects["tall shelf"].shapes] == [mp.Box(0.1, 0.2, 0.3), mp.Cylinder(0.4, 0.05)]
    assert (centres(new, "tall shelf"), centres(new, "tile")) == (near([1, 0.5, 0], [1, 0, 1]), near([0, 0, 3]))
    assert new.frame_pose("tall shelf/top")[:3, 3] == near(1, 0, 2) and new.field(
        [0.2, 0.2, 3.1]
    ).distance == pytest.approx(0.1)
    assert [shape for shape, _ in old.objects["lamp"].shapes] == [mp.Cone(0.5, 0.1), mp.Plane(0, 0, 1, 0.5)]
    assert centres(old, "lamp")[0] == near(1, 2, 3)


def test_a_scene_as_robowflex_writes_it(tmp_path, kuka):
    trimesh.Trimesh(*cube_mesh()).export(tmp_path / "cube.stl")
    data = zlib.compress(octree({(20, 0, 0, 2)}, False)).hex().upper()
    text = f"""world:
      collision_objects:
        - id: crate
          meshes: [{{resource: cube.stl, dimensions: [0.2, 0.2, 2]}}]
          mesh_poses: [{{position: [0, 3, 0], orientation: [0, 0, 0, 1]}}]
      octomap:
        origin: {{position: [0, 0, 0], orientation: [0, 0, 0, 1]}}
        octomap: {{binary: false, id: OcTree, resolution: 0.05, data: {data}}}"""
    (path := tmp_path / "scene.yaml").write_text(text)
    assert mp.load_scene(kuka, path).field([[0, 3, 1.5], [0.8, 0, 0]]).distance == pytest.approx([0.5, 0.2])
    with pytest.raises(mp.InputError, match="resource"):
        mp.apply_scene(mp.Scene(kuka), read_mapping(path))
    path.write_text(text.replace(data, data[:-8]))
    with pytest.raises(mp.InputError, match="truncated"):
        mp.load_scene(kuka, path)


def test_moving_one_object_touches_only_its_part_of_the_field(monkeypatch):
    scene = empty_cell().with_objects((f"cube {i}", mp.Mesh(*cube_mesh(0.1 + i / 1e3)), (i, 2, 0)) for i in range(20))
    before, placed, piece_row = scene.field, [], objects.piece_row
    monkeypatch.setattr(objects, "piece_row", lambda *row: placed.append(row[0]) or piece_row(*row))
    after = diff(scene, {"id": "cube 7", "operation": MOVE, "pose": at(0, -2)}).field
    assert placed == [scene.objects["cube 7"].shapes[0].shape]
    assert (after.pieces.rows["mesh"] == before.pieces.rows["mesh"]).all()  # the same trees
    assert after([0, -2, 0.207]).distance == pytest.approx(0.1) and before([7, 2, 0.207]).distance == pytest.approx(0.1)


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_any_series_of_diffs_gives_the_field_of_a_fresh_scene(seed):
    rng, scene = np.random.default_rng(seed), mp.Scene(puck())
    points = rng.normal(size=(30, 3))
    for _ in range(12):
        name = str(rng.integers(4))
        operation = int(rng.choice([ADD, APPEND, *[MOVE, MOVE, REMOVE] * (name in scene.objects)]))
        scene = diff(
            scene,
            ball(name, at(*rng.normal(size=3)), operation=operation)
            if operation != MOVE
            else {"id": name, "operation": MOVE, "pose": at(*rng.normal(size=3))},
        )
        if scene.objects and rng.random() < 0.6:
            balls = np.concatenate([centres(scene, name) for name in scene.objects])
            expected = np.linalg.norm(points[:, None] - balls, axis=2).min(axis=1) - 0.1
            assert scene.field(points).distance == pytest.approx(expected)


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_no_contact_passes_and_no_state_with_a_millimetre_is_refused(seed):
    rng, scene = np.random.default_rng(seed), empty_cell()
    for index in range(4):
        scene = scene.with_object(str(index), random_shape(rng, 0.3), random_pose(rng, rng.normal([0, 0, 0.6], 0.4)))
    space = mp.Space(scene, "arm")
    for q in (random_state(rng, space) for _ in range(4)):
        if contact(scene, JOINTS, q):
            assert space.contacts(q) and not space.free(q)
        elif least_distance(scene, JOINTS, q, 0.002) > 0.001:
            assert not space.contacts(q) and space.free(q)
