"""`mgmp train`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import ErrorCode, InputError
from ..prior.recipe import DEMONSTRATED, Recipe
from .options import add_robot_options, add_worker_options, refuse_overwriting, robot_from, workers_from

if TYPE_CHECKING:
    from ..prior.data import Source

_SIZES = {
    "routes": "training routes to make",
    "steps": "gradient steps of the transformer",
    "codes": "entries in the codebook",
    "width": "of the transformer",
    "seed": "the same seed gives the same data",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_robot_options(parser)
    add = parser.add_argument_group("data (by default, random shelves, tables, bins and clutter)").add_argument
    add("--group", metavar="NAME", help="needed if the robot has several")
    add("--scene", type=Path, nargs="+", default=[], metavar="FILE", help="your own scenes, to specialise to")
    shown = "bags, trajectory files or folders of them, whose style the prior will keep"
    add("--demonstrations", type=Path, nargs="+", default=[], metavar="PATH", help=shown)
    add("--bundled", choices=("kuka", "baxter", "maze"), help="the data of a bundled prior; it takes no robot")
    add = parser.add_argument_group("training").add_argument
    add("--out", type=Path, metavar="FILE", required=True, help="the prior, as .safetensors")
    add("--work", type=Path, metavar="DIR", help="for data, checkpoints and losses.png. Default: FILE.training")
    add("--base", type=Path, metavar="FILE", help="a prior to train further")
    for name, meaning in _SIZES.items():
        add(f"--{name}", type=int, metavar="N", help=f"{meaning}. Default: {getattr(Recipe, name)}")
    add_worker_options(parser)


def _sources(arguments: argparse.Namespace) -> "list[Source]":
    from ..messages.scene import load_scene
    from ..prior.bundled import BUNDLED
    from ..prior.data import Source
    from ..prior.demonstrations import read_demonstrations
    from ..prior.layouts import jostled
    from ..scene.scene import Scene

    if arguments.bundled:
        if any(getattr(arguments, name) for name in ("robot", "urdf", "group", "scene", "demonstrations")):
            raise InputError("--bundled brings its own robot, groups and scenes")
        return BUNDLED[arguments.bundled]()
    robot = robot_from(arguments)
    arms = [name for name, group in robot.groups.items() if len(group.joints) > 1]
    if not arguments.group and len(arms) != 1:
        raise InputError(f"choose a group with --group (possible: {', '.join(arms)})", ErrorCode.INVALID_GROUP_NAME)
    group, scenes = robot.group(arguments.group or arms[0]).name, [load_scene(robot, path) for path in arguments.scene]
    if not arguments.demonstrations:
        return [Source(scene, group, jostled) for scene in scenes] or [Source(Scene(robot), group)]
    if len(scenes) > 1:
        raise InputError("--demonstrations takes one --scene; for more, put a scene.yaml in each folder")
    return [
        read_demonstrations(path, scenes[0] if scenes else Scene(robot), group) for path in arguments.demonstrations
    ]


def run(arguments: argparse.Namespace) -> int:
    from ..prior.model import Prior
    from ..prior.training import train_prior

    refuse_overwriting(arguments, "out")
    if arguments.out.suffix != ".safetensors":
        raise InputError(f"--out must end in .safetensors, unlike {arguments.out}")
    sizes = {name: value for name in _SIZES if (value := getattr(arguments, name)) is not None}
    if arguments.base and sizes.keys() & {"codes", "width"}:
        raise InputError("--base fixes --codes and --width")
    recipe = Recipe(**(DEMONSTRATED if arguments.demonstrations else {}) | sizes)
    folder = arguments.work or arguments.out.with_suffix(".training")
    if arguments.out.exists() and not folder.exists():
        raise InputError(f"{arguments.out} exists, and not from this run; delete it or name another file")
    base = Prior.load(arguments.base) if arguments.base else None
    prior = train_prior(_sources(arguments), folder, recipe, workers_from(arguments), base)
    prior.save(arguments.out)
    report = prior.notes["report"]
    print(
        f"On {report['problems']} held-out problems, one batch solved {report['solved by one batch']:.1%},"
        f" and {report['valid candidates']:.1%} of the candidates were valid"
        f" (untrained: {report['solved untrained']:.1%} and {report['valid untrained']:.1%}).\n"
        f"wrote {arguments.out} and {folder / 'losses.png'}\nPlan with: --planner mgmp --priors {arguments.out}"
    )
    return 0
