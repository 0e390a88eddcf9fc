"""Imports an optional dependency, or says how to install it."""

from importlib import import_module
from types import ModuleType

from .errors import InputError


def import_extra(module: str, extra: str) -> ModuleType:
    """`extra` is the key in setup.py's extras_require that brings `module`."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f'this needs {error.name}, which is optional; in the mgmp_planner checkout, run: pip install ".[{extra}]"'
        ) from error
