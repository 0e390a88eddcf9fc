"""Reads YAML and JSON. YAML scalars stay text until their use gives them a type, so `1e-3` and `id: no` both work."""

import json
from pathlib import Path
from typing import Any, ClassVar

import yaml

from .bounds import MAX_ALIASED_VALUES, MAX_FILE_BYTES, MAX_NESTING, require_at_most
from .errors import InputError, context


def _without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        repeated = next(key for (key, _), first in zip(pairs, [*mapping, None], strict=False) if key != first)
        raise InputError(f"the key {repeated!r} appears twice in one mapping")
    return mapping


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [entry for entry in entries if entry[0].endswith((":null", ":merge"))]
        for first, entries in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        _without_repeats([(key.value, None) for key, _ in node.value if isinstance(key, yaml.ScalarNode)])
        return super().construct_mapping(node, deep)


def _check_shape(content: bytes) -> None:
    """Before loading, which would overflow the stack on deep nesting or hide a huge document behind aliases."""
    open_nodes: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    values = aliased = 0
    for event in yaml.parse(content, _Loader):
        values += 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, values))
            require_at_most(len(open_nodes), MAX_NESTING, "levels of nesting")
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            sizes[anchor] = values - before
        elif isinstance(event, yaml.AliasEvent):
            values, aliased = values + sizes.get(event.anchor, 0), aliased + sizes.get(event.anchor, 0)
            require_at_most(aliased, MAX_ALIASED_VALUES, "values behind aliases")


def _parse_yaml(content: bytes) -> Any:
    _check_shape(content)
    documents = [document for document in yaml.load_all(content, _Loader) if document is not None]
    if len(documents) > 1:
        raise InputError(f"it holds {len(documents)} documents; keep one (with ros2 topic echo, use --once)")
    return documents[0] if documents else None


def read_bytes(path: Path | str) -> bytes:
    try:
        with Path(path).open("rb") as file, context(str(path)):
            require_at_most(Path(path).stat().st_size, MAX_FILE_BYTES, "bytes")
            content = file.read(MAX_FILE_BYTES + 1)  # a pipe has no size
            require_at_most(len(content), MAX_FILE_BYTES, "bytes")
            return content
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_mapping(path: Path | str) -> dict[str, Any]:
    content, is_json = read_bytes(path), Path(path).suffix.lower() == ".json"
    with context(str(path)):
        try:
            document = json.loads(content, object_pairs_hook=_without_repeats) if is_json else _parse_yaml(content)
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise InputError(" ".join(str(error).split())) from error
        if not isinstance(document, dict):
            raise InputError("it is empty" if document is None else "it does not hold a mapping of fields")
    return document
