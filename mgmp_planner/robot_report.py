"""What was understood of a robot, as Markdown that reads well in a terminal."""

import itertools
import math
import textwrap
from collections import Counter

from .bench.table import table
from .planners.mgmp import fits_for
from .robot.advice import advice
from .robot.assumed import REASONS, needless_pairs
from .robot.model import Joint, Robot
from .robot.sources import RobotFiles
from .settings import Settings


def _bullet(text: str) -> str:
    return textwrap.fill(
        text, 118, initial_indent="- ", subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def _files(robot: Robot, files: RobotFiles) -> str:
    arguments = " ".join(f"{name}:={value}" for name, value in files.xacro_arguments.items())
    return "\n".join(
        [
            f"- URDF: {files.urdf} {arguments}".rstrip(),
            f"- SRDF: {files.srdf or 'none, so groups and allowed contacts are assumed; --write-srdf saves them'}",
            f"- Joint limits file: {files.joint_limits or 'none'}",
            f"- {len(robot.links)} links, {len(robot.default_positions)} joints that move by themselves; "
            f"the planning frame is {robot.planning_frame}",
        ]
    )


def _priors(robot: Robot, group: str, settings: Settings) -> str:
    return ", ".join(fit.path.name for fit in fits_for(robot, group, settings)) or "none"


def _groups(robot: Robot, settings: Settings) -> str:
    rows = [
        [
            name,
            f"{len(group.joints)}: " + " to ".join(dict.fromkeys([group.joints[0], group.joints[-1]])),
            ", ".join(group.tips) or "-",
            ", ".join(group.states) or "-",
            _priors(robot, name, settings),
        ]
        for name, group in robot.groups.items()
        if group.joints
    ]
    note = "Planner `mgmp` needs a prior, which `mgmp train` makes. Every other planner works without one."
    return table(("group", "joints", "hand", "named poses", "priors that fit"), rows) + "\n\n" + note


def _limit(joint: Joint, name: str) -> str:
    value = getattr(joint, name)
    return f"{value:.4g} ({joint.sources.get(name, 'assumed')})" if math.isfinite(value) else "none"


def _range(joint: Joint) -> str:
    sources = " and ".join(dict.fromkeys(joint.sources[end] for end in ("lower", "upper") if end in joint.sources))
    return "endless" if joint.wraps else f"{joint.lower:.4g} to {joint.upper:.4g} ({sources})"


def _limits(robot: Robot) -> str:
    planned = {name for group in robot.groups.values() for name in group.joints}
    rows = [
        [name, joint.kind, _range(joint), *(_limit(joint, rate) for rate in ("velocity", "acceleration", "jerk"))]
        for name, joint in robot.joints.items()
        if name in planned
    ]
    text = table(("joint", "type", "position", "velocity", "acceleration", "jerk"), rows)
    held = ", ".join(name for name in robot.default_positions if name not in planned)
    mimics = ", ".join(f"{name} follows {joint.mimic.source}" for name, joint in robot.joints.items() if joint.mimic)
    notes = [_bullet(f"{what}: {names}") for what, names in (("In no group", held), ("Mimics", mimics)) if names]
    return "\n".join([text, "", *notes]).rstrip()


def _spheres(robot: Robot) -> str:
    rows = []
    for name, solid in robot.solids.items():
        kinds = Counter(type(shape).__name__.lower() for shape, _ in solid.shapes)
        triangles = sum(len(getattr(shape, "faces", ())) for shape, _ in solid.shapes)
        shapes = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
        excess = 1000 * (solid.spheres[:, 3] - solid.spheres[:, 4]).max()
        rows.append(
            [name, shapes + (f" ({triangles:,} triangles)" if triangles else ""), len(solid.spheres), f"{excess:.0f}"]
        )
    note = "Exact geometry decides whatever the spheres leave open, so loose spheres cost only time."
    return table(("link", "collision shapes", "spheres", "stand out by at most (mm)"), rows) + "\n\n" + note


def _pairs(robot: Robot, files: RobotFiles) -> str:
    pairs = list(itertools.combinations(robot.solids, 2))
    skipped = sum(itertools.starmap(robot.allowed.allows, pairs))
    lines = [f"{len(pairs) - skipped} of {len(pairs)} pairs are checked."]
    if files.srdf:
        return f"{lines[0]} The SRDF lets the others touch."
    reasons = needless_pairs(robot)
    for reason, meaning in REASONS.items():
        if names := ["/".join(links) for links, found in reasons.items() if found == reason]:
            assumed = f": {', '.join(names)}" if reason not in ("Rigid", "Never") else ""
            lines.append(_bullet(f"Not checked, {len(names)} that {meaning}{assumed}"))
    return "\n".join(lines)


def robot_report(robot: Robot, files: RobotFiles, settings: Settings) -> str:
    sections = {
        f"# {robot.name}": _files(robot, files),
        "## Groups": _groups(robot, settings),
        "## Limits, and where each came from": _limits(robot),
        "## Spheres": _spheres(robot),
        "## Pairs of links": _pairs(robot, files),
        "## To mend": "\n".join(map(_bullet, advice(robot))) or "Nothing.",
    }
    return "\n\n".join(f"{title}\n\n{body}" for title, body in sections.items())
