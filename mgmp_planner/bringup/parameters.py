"""Planning pipelines, and ROS parameter files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from ..robot.packages import find_package
from ..storage import share_folder, write_text
from .description import Parameters


def _stock(name: str) -> Parameters:
    return yaml.safe_load((find_package("moveit_configs_utils", None) / "default_configs" / name).read_bytes())


def _pipeline(name: str) -> Parameters:
    if name == "mgmp":
        return yaml.safe_load((share_folder() / "config" / "mgmp_planning.yaml").read_bytes())
    return _stock(f"{name}_planning.yaml") | (_stock("ompl_defaults.yaml") if name == "ompl" else {})


def pipeline_parameters(names: Sequence[str]) -> Parameters:
    """Ours, and MoveIt's as it ships them. The first is the default."""
    chosen = {"planning_pipelines": list(names), "default_planning_pipeline": names[0]}
    return chosen | {name: _pipeline(name) for name in names}


def _flat(parameters: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in parameters.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", list(value) if isinstance(value, list | tuple) else value  # ROS reads no aliases


def write_parameter_file(path: Path, by_node: Mapping[str, Parameters]) -> Path:
    """`by_node` maps node names, or patterns such as `/**`, to their parameters."""
    document = {node: {"ros__parameters": dict(_flat(parameters))} for node, parameters in by_node.items()}
    write_text(path, yaml.safe_dump(document))
    return path
