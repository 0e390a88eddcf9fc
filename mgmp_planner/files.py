"""Reads YAML and JSON.

A YAML scalar becomes a number only if that number prints as it was written. All others stay text until their use
gives them a type, so `1e-3`, `id: no` and `id: 007` all mean what they say.
"""

import gc
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from .bounds import MAX_ALIASED_VALUES, MAX_FILE_BYTES, MAX_FILE_FIELDS, MAX_NESTING, require_at_most
from .errors import InputError, context

_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_PLAIN_TAGS = {None, "!", *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "int", "float", "bool", "seq", "map"))}
_MERGE = object()


def _without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        repeated = next(key for (key, _), first in zip(pairs, [*mapping, None], strict=False) if key != first)
        raise InputError(f"the key {'<<' if repeated is _MERGE else repeated!r} appears twice in one mapping")
    return mapping


def _scalar(written: str) -> Any:
    if written in _NULLS:
        return None
    if written[0] in "-0123456789":
        try:
            value = float(written) if "." in written else int(written)
        except ValueError:
            return written
        if repr(value) == written:
            return value
    return written


def _mapping(entries: list[Any]) -> dict[Any, Any]:
    """From keys and values in turn."""
    try:
        mapping = _without_repeats(list(zip(entries[::2], entries[1::2], strict=True)))
    except TypeError:
        raise InputError("a key must be text") from None
    if _MERGE in mapping:
        merged = mapping.pop(_MERGE)
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                raise InputError("`<<` must be given mappings")
            mapping = other | mapping
    return mapping


def _documents(next_event: Callable[[], Any]) -> list[Any]:
    """PyYAML's own loader is several times slower, and limits neither nesting nor what aliases stand for."""
    entries: list[Any] = []
    outer: list[tuple[list[Any], bool, str | None, int]] = []
    anchors: dict[str, tuple[Any, int]] = {}
    in_mapping, count, aliased = False, 0, 0
    while (kind := type(event := next_event())) is not yaml.StreamEndEvent:
        count += 1
        try:
            if kind is yaml.ScalarEvent:
                value, anchor, since = event.value, event.anchor, count
                if event.tag and event.tag not in _PLAIN_TAGS:
                    raise InputError(f"the tag {event.tag} is not supported")
                if event.implicit[0]:
                    value = _scalar(value) if not in_mapping or len(entries) & 1 else _MERGE if value == "<<" else value
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                if event.tag not in _PLAIN_TAGS:
                    raise InputError(f"the tag {event.tag} is not supported")
                outer.append((entries, in_mapping, event.anchor, count))
                entries, in_mapping = [], kind is yaml.MappingStartEvent
                require_at_most(len(outer), MAX_NESTING, "levels of nesting")
                continue
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                value = _mapping(entries) if in_mapping else entries
                entries, in_mapping, anchor, since = outer.pop()
            elif kind is yaml.AliasEvent:
                if event.anchor not in anchors:
                    raise InputError(f"the alias *{event.anchor} names no finished value")
                (value, size), anchor = anchors[event.anchor], None
                count, aliased = count + size, aliased + size
                require_at_most(aliased, MAX_ALIASED_VALUES, "values behind aliases")
            else:
                continue
        except InputError as error:
            raise InputError(f"{error} (line {event.start_mark.line + 1})") from None
        if anchor:
            anchors[anchor] = value, count - since
        entries.append(value)
    return entries


def _parse_yaml(content: bytes) -> Any:
    documents = [document for document in _documents(yaml.CBaseLoader(content).get_event) if document is not None]
    if len(documents) > 1:
        raise InputError(f"it holds {len(documents)} documents; keep one (with ros2 topic echo, use --once)")
    return documents[0] if documents else None


def read_bytes(path: Path | str) -> bytes:
    try:
        with Path(path).open("rb") as file, context(str(path)):
            require_at_most(size := Path(path).stat().st_size, MAX_FILE_BYTES, "bytes")
            content = file.read((size or MAX_FILE_BYTES) + 1)  # a pipe has no size
            require_at_most(len(content), MAX_FILE_BYTES, "bytes")
            return content
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error


def read_mapping(path: Path | str) -> dict[str, Any]:
    content, is_json = read_bytes(path), Path(path).suffix.lower() == ".json"
    collecting = gc.isenabled()
    gc.disable()  # on a large file the collector takes longer than the parser, and finds nothing
    with context(str(path)):
        try:
            require_at_most(sum(map(content.count, b":[{")), MAX_FILE_FIELDS, "fields and lists")
            document = json.loads(content, object_pairs_hook=_without_repeats) if is_json else _parse_yaml(content)
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise InputError(" ".join(str(error).replace('in "<byte string>",', "at").split())) from error
        except MemoryError:
            raise InputError("it does not fit in memory") from None
        finally:
            if collecting:
                gc.enable()
        if not isinstance(document, dict):
            raise InputError("it is empty" if document is None else "it does not hold a mapping of fields")
    return document
