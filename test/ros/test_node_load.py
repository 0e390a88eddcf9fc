"""Short runs of what `python -m mgmp_planner.bench.service` runs at length."""

import pytest

from mgmp_planner.bench.service import ServiceBench
from mgmp_planner.bench.trial import Trial


@pytest.fixture(scope="module")
def bench():
    with Trial() as trial:
        yield ServiceBench(trial, planners="auto")


def test_16_clients_get_their_solo_answers_while_the_scene_changes(bench):
    load = bench.load(clients=16, calls=6, variants=3)
    assert (load.replies, load.unlike_any_solo_answer) == (96, 0)
    assert load.scenes_planned_on > 1


def test_new_meshes_do_not_pile_up(bench):
    (_, early), (_, late) = bench.memory(200, readings=2)
    assert late - early < 20 * 10**6
    assert late < 10**9
