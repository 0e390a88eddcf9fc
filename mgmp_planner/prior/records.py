"""Priors, data shards and checkpoints on disk: safetensors files that name their kind and their format's version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..arrays import Array
from ..errors import InputError
from ..storage import writing

VERSION = 1
_KEY = "mgmp_planner"


def write_record(path: Path, kind: str, arrays: Mapping[str, Array], notes: Mapping[str, Any] | None = None) -> None:
    header = json.dumps({"kind": kind, "version": VERSION, "notes": notes or {}})
    content = save({name: np.ascontiguousarray(array) for name, array in arrays.items()}, {_KEY: header})
    with writing(path) as scratch:
        scratch.write_bytes(content)


def read_record(path: Path, kind: str) -> tuple[dict[str, Array], dict[str, Any]]:
    """The arrays and the notes. A file that is cut short, foreign or newer is refused by name."""
    try:
        with safe_open(path, "np") as file:
            header = json.loads((file.metadata() or {}).get(_KEY, "{}"))
            if not isinstance(header, dict) or header.get("kind") != kind or not isinstance(header.get("notes"), dict):
                raise InputError(f"{path} is not a {kind} of mgmp_planner")
            if header.get("version") != VERSION:
                raise InputError(
                    f"{path} is a {kind} of format {header.get('version')}, and this release reads format {VERSION}:"
                    " upgrade mgmp_planner"
                )
            return {name: file.get_tensor(name) for name in file.keys()}, header["notes"]  # noqa: SIM118
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except (SafetensorError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is cut short or is not a {kind}: {error}") from error
