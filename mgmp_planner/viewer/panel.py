"""The controls beside the scene."""

import html
from collections.abc import Iterable

from viser import GuiApi, GuiDropdownHandle, GuiHtmlHandle

from ..planners.registry import planner_ids
from ..problem.request import Request
from ..robot.model import Robot

NOTHING = "(none)"


def say(line: GuiHtmlHandle, text: str, alarming: bool = False) -> None:
    style = f"margin: 4px 12px 8px; font-size: 13px; overflow-wrap: anywhere; {'color: #d01020' * alarming}"
    line.content = f'<p role="status" style="{style}">{html.escape(text)}</p>'


def offer(menu: GuiDropdownHandle, names: Iterable[str], chosen: str | None = None) -> None:
    menu.options = tuple(dict.fromkeys([NOTHING, *names]))
    menu.value = chosen or NOTHING


class Panel:
    def __init__(self, gui: GuiApi, robot: Robot, request: Request, seed: int) -> None:
        self.status = gui.add_html("")
        with gui.add_folder("Plan"):
            self.planner = gui.add_dropdown("Planner", planner_ids(), initial_value=request.planner)
            self.attempts = gui.add_number("Attempts", request.attempts, min=1, step=1)
            self.seed = gui.add_number("Seed", seed, min=0, step=1)
            groups = [name for name, group in robot.groups.items() if group.joints]
            self.group = gui.add_dropdown("Group", groups, initial_value=request.group)
            self.named_goal = gui.add_dropdown("Named goal", [NOTHING])
            self.oriented = gui.add_checkbox("Orientation", True, hint="A dragged goal fixes the hand's turn as well")
            self.advance = gui.add_button("Start from the goal")
        with gui.add_folder("Motion"):
            self.playing = gui.add_checkbox("Play", False)
            self.time = gui.add_slider("Time (s)", 0.0, 1.0, 0.01, 0.0)
        with gui.add_folder("Objects"):
            self.selected = gui.add_dropdown("Move", [NOTHING], hint="Or click an object")
            self.edit = gui.add_button_group("Edit", ["Add a box", "Remove"])
        with gui.add_folder("Show"):
            self.search = gui.add_checkbox("Search", True, hint="The planner's routes at each iteration")
            self.iteration = gui.add_slider("Iteration", 0, 1, 1, 0)
            self.iteration_line = gui.add_html("")
            self.spheres = gui.add_checkbox("Spheres", False)
            self.slice = gui.add_dropdown("Field slice", [NOTHING, "x", "y", "z"], hint="The axis that it faces along")
            self.offset = gui.add_slider("Slice at (m)", -1.0, 1.0, 0.01, 0.0, visible=False)
        self.save = gui.add_button("Save scene, request and trajectory")
        self.saved_line = gui.add_html("")
