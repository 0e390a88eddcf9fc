import importlib.util

import pytest

if importlib.util.find_spec("rclpy") is None:  # `make test` runs this folder in an environment that has it
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def trial():
    from mgmp_planner.bench.trial import Trial

    with Trial() as trial:
        yield trial
