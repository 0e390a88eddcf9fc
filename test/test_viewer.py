"""`mgmp view`, through its real server but with no browser. See test_viewer_in_browser.py for the page."""

import socket
from pathlib import Path

import numpy as np
import pytest
from oracle import Posture, faults

import mgmp_planner as mp
from mgmp_planner.cli import _parser, main
from mgmp_planner.cli.view import viewer_from
from mgmp_planner.surfaces import ALARM, OBSTACLE
from mgmp_planner.trajectory_files import load_trajectory

viser = pytest.importorskip("viser")
EXAMPLES = Path(__file__).parents[1] / "examples"
KUKA, BAXTER = (
    f"--robot {name} --scene {EXAMPLES}/{name}_scene.yaml --request {EXAMPLES}/{name}_request.yaml"
    for name in ("kuka", "baxter")
)


def settle(viewer):
    viewer.step()
    while viewer.session.busy:
        viewer.step()
    return viewer.session.outcome


@pytest.fixture
def view(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    viewers = []

    def start(line):
        viewers.append(viewer_from(_parser("view").parse_args(["view", "--port", "0", *line.split()])))
        settle(viewers[-1])
        return viewers[-1]

    yield start
    for viewer in viewers:
        viewer.close()
        viewer.run()


def drag_hand(viewer, position, hand=0):
    list(viewer.goals.of_hand.values())[hand].position = position
    viewer.goal_dragged()
    return settle(viewer)


def hand_at(viewer, link, state):
    return Posture(viewer.session.scene, viewer.session.outcome.episode.space.joints, state).pose(link)[0, :3, 3]


def test_a_dragged_hand_gets_a_sound_motion_which_can_be_scrubbed(view):
    viewer = view(KUKA)
    motion = drag_hand(viewer, (0.4, 0.45, 0.3)).episode.trajectory
    assert hand_at(viewer, "lbr_link_ee", motion.positions[-1]) == pytest.approx([0.4, 0.45, 0.3], abs=2e-4)
    assert not list(faults(viewer.session.scene, viewer.session.request, motion))
    viewer.panel.time.value = 0.5
    viewer.display.scrub()
    shown = viewer.display.robot.frames["lbr_link_7"].position
    assert shown == pytest.approx(hand_at(viewer, "lbr_link_7", motion.at(0.5)), abs=1e-6)


def test_each_hand_has_a_handle_and_no_goal_is_needed(view):
    viewer = view("--robot baxter --group both_arms --start both_neutral")
    left, right = (handle.position.copy() for handle in viewer.goals.of_hand.values())
    end = drag_hand(viewer, right + np.array([0, 0.2, 0.1]), 1).last_state
    assert hand_at(viewer, "left_gripper", end) == pytest.approx(left, abs=2e-4)
    assert hand_at(viewer, "right_gripper", end) - right == pytest.approx([0, 0.2, 0.1], abs=2e-4)


def test_a_failed_plan_shows_the_two_bodies_where_they_touch(view):
    viewer = view(KUKA)
    outcome = drag_hand(viewer, (0.6, 0.0, 0.45))
    link, other = outcome.response.contact
    assert other == "crate"
    assert {part.body for part, mesh in viewer.display.robot.meshes if mesh.color == ALARM} == {link}
    assert [name for name, mesh in viewer.display.world.meshes.items() if mesh.color != OBSTACLE] == ["crate"]
    assert (link, other, 0.0) in outcome.episode.space.contacts(outcome.last_state)
    assert viewer.display.robot.frames[link].position == pytest.approx(hand_at(viewer, link, outcome.last_state))
    assert drag_hand(viewer, (0.4, 0.45, 0.3)).response
    assert all(mesh.color == OBSTACLE for mesh in viewer.display.world.meshes.values())


def test_an_object_moves_by_its_middle_and_can_be_added_and_removed(view):
    viewer = view(BAXTER)
    viewer.select("shelf")
    assert viewer.mover.handle.position == pytest.approx([1.05, 0.3, -0.08])
    viewer.mover.handle.position = (1.55, 0.3, -0.08)
    viewer.object_dragged()
    assert settle(viewer).episode.scene.objects["shelf"].pose[:3, 3] == pytest.approx([1.55, 0.3, 0])
    viewer.remove_object()
    viewer.add_box()
    assert list(settle(viewer).episode.scene.objects) == list(viewer.display.world.meshes)
    assert list(viewer.display.world.meshes) == ["can", "carton", "jar", "box 1"]


def test_mgmp_s_candidates_and_repairs_are_shown(view):
    viewer = view(f"{BAXTER} --planner mgmp")
    for seed in range(1, 30):  # until a batch needs repair
        progress = viewer.session.outcome.episode.progress
        if len(progress) > 1 and progress[1].changed is not None and progress[1].changed.any():
            break
        viewer.session.change(settings=mp.Settings(seed=seed, clearance=0.02))
        settle(viewer)
    for index, caption in enumerate(["candidates: 20 routes", "token search, round 1"]):
        viewer.panel.iteration.value = index
        viewer.display.show_iteration()
        assert caption in viewer.panel.iteration_line.content
        assert ("redrawn" in viewer.display.overlays.shown) == bool(index)
    marked = viewer.display.overlays.shown["redrawn"].points.reshape(-1, 3)
    for state in progress[1].paths[progress[1].changed][::20]:
        assert np.linalg.norm(marked - hand_at(viewer, "left_gripper", state), axis=1).min() < 1e-4


def test_a_planner_that_cannot_be_used_is_reported_and_the_viewer_goes_on(view):
    Path("far.urdf").write_text((EXAMPLES / "maze.urdf").read_text().replace('"0 1 0"', '"0.6 0.8 0"'))
    viewer = view("--urdf far.urdf --goal 1 1 --planner mgmp")
    assert "no prior fits" in viewer.panel.status.content
    viewer.session.change(planner="auto")
    assert settle(viewer).response


@pytest.mark.parametrize("axis", "xyz")
def test_the_slice_is_red_inside_an_object(view, axis):
    viewer = view(KUKA)
    viewer.panel.slice.value = axis
    viewer.display.turn_slice()
    viewer.panel.offset.value = {"x": 0.6, "y": -0.15, "z": 1.15}[axis]
    viewer.display.show_slice()
    image = viewer.display.overlays.shown["slice"]
    rows, columns = np.nonzero((image.image == (*ALARM, 255)).all(axis=2))
    flat = (np.column_stack([columns, rows]) + 0.5) / len(image.image) - 0.5
    points = (
        viser.transforms.SO3(image.wxyz) @ np.insert(flat * image.render_width, 2, 0, axis=1) + image.position
    ) - (0.6, -0.15, 1.15)
    lamp = points[np.linalg.norm(points, axis=1) < 0.2]
    assert np.linalg.norm(lamp, axis=1).max() == pytest.approx(0.1, abs=0.005)


def test_what_is_saved_replays_exactly_and_overwrites_nothing(view):
    viewer = view(KUKA)
    viewer.save()
    drag_hand(viewer, (0.4, 0.45, 0.3))
    viewer.save()
    for folder in ("out/view-1", "out/view-2"):
        files = [word for name in ("scene", "request", "settings") for word in (f"--{name}", f"{folder}/{name}.yaml")]
        assert main(["plan", "--robot", "kuka", *files, "--out", "again.json"]) == 0
        assert load_trajectory("again.json").knots == pytest.approx(load_trajectory(f"{folder}/trajectory.yaml").knots)
    replay = view(f"--robot kuka --scene {folder}/scene.yaml --trajectory {folder}/trajectory.yaml")
    assert replay.goals.of_hand["lbr_link_ee"].position == pytest.approx([0.4, 0.45, 0.3], abs=2e-4)


def test_a_trajectory_is_not_saved_with_a_problem_that_has_since_changed(view):
    viewer = view(KUKA)
    viewer.add_box()
    viewer.save()
    assert {path.name for path in Path("out/view-1").iterdir()} == {"scene.yaml", "request.yaml", "settings.yaml"}


def test_only_the_viewer_s_own_page_may_connect(view):
    from websockets.exceptions import ConnectionClosed
    from websockets.sync.client import connect

    server = view("--robot kuka").server
    assert server.get_host() == "127.0.0.1"

    def first_message(host, origin):
        link = socket.create_connection(("127.0.0.1", server.get_port()))
        address = f"{host}:{server.get_port()}"
        options = {"origin": f"http://{origin or address}", "subprotocols": [f"viser-v{viser.__version__}"]}
        with connect(f"ws://{address}", sock=link, max_size=None, **options) as connection:
            return connection.recv(30)

    assert first_message("127.0.0.1", None)
    assert first_message("localhost", None)
    for host, origin in (("127.0.0.1", "other.invalid"), ("other.invalid", None)):
        with pytest.raises(ConnectionClosed, match="own page"):
            first_message(host, origin)


def test_a_taken_port_is_passed_over_and_an_impossible_one_refused(view, capsys):
    port = view("--robot kuka").server.get_port()
    assert view(f"--robot kuka --port {port}").server.get_port() != port
    assert main(["view", "--robot", "kuka", "--port", "70000"]) == 2
    assert "cannot listen" in capsys.readouterr().err
