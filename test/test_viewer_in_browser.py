"""The viewer's page in headless Chromium, worked with the mouse. MGMP_SCREENSHOTS names a folder for its pictures."""

import io
import os
import shutil
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

import mgmp_planner as mp
from mgmp_planner.trajectory_files import load_trajectory

sync_api = pytest.importorskip("playwright.sync_api")
viser = pytest.importorskip("viser")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")

EXAMPLES = Path(__file__).parents[1] / "examples"
FLAGS = ["--disable-quic", "--disable-background-networking", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
NAME = '<img src=x onerror="document.title=1"> **a/b** {1+1}'
PATIENCE = 90  # seconds; rendering without a graphics card is slow


@pytest.fixture
def viewer(kuka, tmp_path):
    from mgmp_planner.viewer import Viewer

    scene = mp.load_scene(kuka, EXAMPLES / "kuka_scene.yaml").with_object(NAME, mp.Box(0.2, 0.2, 0.2), (0, 0.75, 0.2))
    problem = mp.read_request(scene, yaml.safe_load((EXAMPLES / "kuka_request.yaml").read_text()))
    mp.warm_up(kuka, ["auto", "chomp"])
    viewer = Viewer(*problem, port=0, save_to=tmp_path)
    thread = threading.Thread(target=viewer.run)
    thread.start()
    yield viewer
    viewer.close()
    thread.join()


@pytest.fixture
def page(viewer):
    with sync_api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS).new_page(
            viewport={"width": 1000, "height": 820}, reduced_motion="reduce"
        )
        page.set_default_timeout(1000 * PATIENCE)
        faults = []
        page.on("pageerror", faults.append)
        page.on("request", lambda request: viewer.server.url in request.url or faults.append(request.url))
        page.goto(f"{viewer.server.url}/?fixedDpr=0.5")
        yield page
        assert not faults


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def pixel(viewer, page, point):
    """Where a point of the scene is on the page, and how many metres a pixel spans there."""
    (client,) = until(viewer.server.get_clients).values()
    box, camera = page.locator("canvas").first.bounding_box(), client.camera
    x, y, z = viser.transforms.SO3(camera.wxyz).inverse() @ (np.asarray(point) - camera.position)
    span = 2 * z * np.tan(camera.fov / 2) / box["height"]
    return np.array([box["x"] + box["width"] / 2 + x / span, box["y"] + box["height"] / 2 + y / span]), span


def drag(viewer, page, handle, axis, metres):
    """By the arrow along one of the handle's own axes."""
    direction = viser.transforms.SO3(handle.wxyz).as_matrix()[:, axis]
    grip = handle.position + direction * 0.9 * handle.scale * pixel(viewer, page, handle.position)[1]
    target = handle.position + metres * direction
    page.mouse.move(*pixel(viewer, page, grip)[0])
    page.mouse.down()
    page.mouse.move(*pixel(viewer, page, grip + metres * direction)[0], steps=2)
    page.mouse.up()
    until(lambda: np.linalg.norm(handle.position - target) < 0.02)
    return handle.position


def picture(page, name):
    folder = os.environ.get("MGMP_SCREENSHOTS")
    content = page.screenshot(path=folder and Path(folder, f"{name}.png"))
    return np.moveaxis(np.array(Image.open(io.BytesIO(content)).convert("RGB"), int)[:, :600], 2, 0)


def shows(page, name, test):
    until(lambda: test(*picture(page, name)).sum() > 60)


def test_a_session_at_the_page(viewer, page, tmp_path):
    session = viewer.session
    page.get_by_text("planned by").wait_for()
    page.get_by_role("alert").get_by_role("button").click()  # viser's note on software rendering
    shows(page, "first", lambda red, green, blue: (blue > 180) & (red < 90) & (green < 160))

    goal = drag(viewer, page, viewer.goals.of_hand["lbr_link_ee"], 2, -0.15)
    until(
        lambda: (
            not session.busy
            and np.allclose(session.outcome.episode.traces(session.outcome.last_state), goal, atol=2e-4)
        )
    )

    page.get_by_role("combobox", name="Planner").click()
    page.get_by_role("option", name="chomp").click()
    page.get_by_text("planned by chomp").wait_for()
    page.get_by_role("checkbox", name="Play").click()
    until(lambda: viewer.panel.time.value > 0.2)
    page.get_by_role("slider").first.press("End")
    until(lambda: not viewer.panel.playing.value and viewer.panel.time.value == viewer.panel.time.max)

    page.get_by_role("button", name="Save").click()
    page.get_by_text("saved in").wait_for()
    assert np.array_equal(
        load_trajectory(tmp_path / "view-1/trajectory.yaml").knots, session.outcome.episode.trajectory.knots
    )

    page.mouse.click(*pixel(viewer, page, (0, 0.75, 0.2))[0])
    until(lambda: page.get_by_role("combobox", name="Move").input_value() == NAME)
    picture(page, "selected")  # by then the handle is drawn
    drag(viewer, page, viewer.mover.handle, 1, -0.6)
    page.get_by_text(f"touches {NAME}").wait_for()
    assert page.title() != "1"
    shows(page, "contact", lambda red, green, blue: (red > 170) & (green < 45) & (blue < 60))

    page.get_by_role("checkbox", name="Spheres").click()
    page.get_by_role("combobox", name="Field slice").click()
    page.get_by_role("option", name="z", exact=True).click()
    shows(page, "field", lambda red, green, blue: (red > 200) & (green > 200) & (blue < 150))
    assert sum(len(cover.batched_scales) for cover in viewer.display.robot.spheres) == sum(
        len(solid.spheres) for solid in session.scene.robot.solids.values()
    )
