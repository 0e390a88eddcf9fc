"""Writes YAML and JSON."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from .storage import write_text

MAPPING_SUFFIXES = (".yaml", ".yml", ".json")


def yaml_text(document: Mapping[str, Any]) -> str:
    return str(
        yaml.dump(
            dict(document),
            Dumper=yaml.CSafeDumper,
            sort_keys=False,
            default_flow_style=None,
            allow_unicode=True,
            width=120,
        )
    )


def write_mapping(path: Path, document: Mapping[str, Any]) -> None:
    """As YAML if the suffix says so, and otherwise as JSON."""
    write_text(path, yaml_text(document) if path.suffix.lower() in (".yaml", ".yml") else json.dumps(document) + "\n")
