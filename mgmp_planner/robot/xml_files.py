"""Reads a URDF or SRDF, expanding it first if it is xacro."""

import threading
import xml.etree.ElementTree as ElementTree
from collections.abc import Mapping
from pathlib import Path

from ..errors import InputError, context
from ..files import read_bytes
from .packages import find_package

_xacro_lock = threading.Lock()  # xacro keeps its state in module globals


def parse_xml(content: str | bytes) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"it is not well-formed XML: {error}") from error
    if root.tag != "robot":
        raise InputError(f"its top element is <{root.tag}>, not <robot>")
    return root


def _expand(path: Path, arguments: Mapping[str, str]) -> str:
    import xacro
    from xacro import substitution_args

    def find(package: str) -> str:
        return str(find_package(package, path.resolve().parent))

    with _xacro_lock:
        original, substitution_args._eval_find = substitution_args._eval_find, find  # its own needs ROS
        try:
            return str(xacro.process_file(str(path), mappings=dict(arguments)).toxml())
        except Exception as error:  # xacro passes on whatever a macro's expression raises
            raise InputError(f"xacro failed: {error}") from error
        finally:
            substitution_args._eval_find = original


def read_xml(path: Path | str, arguments: Mapping[str, str] | None = None) -> str:
    """The description as plain XML. `arguments` are xacro's."""
    content = read_bytes(path)
    with context(str(path)):
        root = parse_xml(content)
        if Path(path).suffix == ".xacro" or any("xacro" in element.tag for element in root.iter()):
            return _expand(Path(path), arguments or {})
        return ElementTree.tostring(root, encoding="unicode")
