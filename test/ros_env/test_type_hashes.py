"""The table must match the stock packages, or tests would pass on types that no real MoveIt could talk to."""

import json
import re
from pathlib import Path

import layouts
import pytest

ament_index = pytest.importorskip("ament_index_python", reason="needs a sourced ROS 2 installation")
pytest.importorskip("em", reason="ROS's generators need empy in this Python")
pytest.importorskip("lark", reason="ROS's generators need lark in this Python")


@pytest.fixture(scope="module")
def our_share(tmp_path_factory):
    share = tmp_path_factory.mktemp("share")
    layouts.describe(share)
    return share


@pytest.fixture(params=layouts.DEFINITIONS)
def stock_and_ours(request):
    """One type's path, without a suffix, in the stock package and as generated from the table."""
    package = request.param.split("/")[0]
    prefix = ament_index.get_resources("rosidl_interfaces").get(package)
    if prefix is None:
        pytest.skip(f"the stock {package} is not installed")
    return Path(prefix, "share", request.param), request.getfixturevalue("our_share") / request.param


def type_hashes(path):
    description = json.loads(path.with_suffix(".json").read_text())
    return {entry["type_name"]: entry["hash_string"] for entry in description["type_hashes"]}


def constants_and_defaults(path):
    from rosidl_adapter.parser import parse_message_string

    values = []
    for part in re.split(r"(?m)^---$", path.with_suffix(f".{path.parent.name}").read_text()):
        message = parse_message_string(path.parts[-3], path.name, part)
        values.append({constant.name: (constant.type, constant.value) for constant in message.constants})
        values.append({field.name: field.default_value for field in message.fields})
    return values


def test_type_hash_matches_stock(stock_and_ours):
    stock, ours = stock_and_ours
    assert type_hashes(ours) == type_hashes(stock)


def test_constants_and_defaults_match_stock(stock_and_ours):
    """The hash leaves these out."""
    stock, ours = stock_and_ours
    assert constants_and_defaults(ours) == constants_and_defaults(stock)
