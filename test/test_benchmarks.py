import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from oracle import contact
from planner_cases import post_cell, request

import mgmp_planner as mp
from mgmp_planner.bench import interfaces
from mgmp_planner.bench.comparison import Comparison, Sample
from mgmp_planner.bench.tasks.cases import TASKS
from mgmp_planner.bench.tasks.methods import ABLATIONS, BASELINES
from mgmp_planner.bench.tasks.worlds import enclosing_rings
from mgmp_planner.cli import main
from mgmp_planner.problem_files import save_problem


def ends_of(case):
    return np.array([list(case.request.start.values()), [part.position for part in case.request.goal]])


def test_seven_in_ten_ring_problems_need_an_escape():
    cases = TASKS["ring_maze"].cases(0, 0)
    escapes = [case for case in cases if len(set(enclosing_rings(case.scene, ends_of(case)))) == 2]
    assert (len(cases), len(escapes)) == (40, 28)
    assert all(contact(case.scene, ("x", "y"), np.linspace(*ends_of(case), 2000)) for case in escapes)


def test_a_task_is_the_same_for_the_same_seed_alone():
    first, again, other = (list(map(ends_of, TASKS["kuka"].cases(seed, 3))) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert np.abs(np.diff(first, axis=1)).sum(axis=2).min() >= 4 * np.pi


def test_every_route_to_repair_is_blocked():
    for scene, asked in TASKS["kuka_repair"]._replace(each=5).cases(0, 0):
        assert contact(scene, asked.seeds[0].joints, asked.seeds[0].waypoints)


def test_every_method_runs_on_a_task(monkeypatch, capsys):
    monkeypatch.setitem(TASKS, "kuka", TASKS["kuka"]._replace(each=1))
    words = ["--scenes", "1", "--time", "0.3", "--methods", "mgmp", "baselines", "ablations"]
    assert main(["bench", "--task", "kuka", *words]) == 0
    printed = capsys.readouterr().out
    assert all(f"| {name} " in printed or f"{name} is absent" in printed for name in (*BASELINES, *ABLATIONS))


def test_peers_run_or_are_named_as_absent(tmp_path, capsys):
    save_problem(tmp_path / "problems" / "post", post_cell(), request("auto"), mp.Settings())
    folders = ["--problems", str(tmp_path / "problems"), "--out", str(tmp_path / "out")]
    peers = ["--peers", "ompl", "toppra", "vamp", "--seeds", "2", "--time", "30"]
    assert main(["bench", "--robot", "kuka", *folders, *peers]) == 0
    printed = capsys.readouterr().out
    assert printed.count("| 2/2 ") == 3
    assert "vamp is absent" in printed or "VAMP has no robot" in printed
    assert (tmp_path / "out" / "peers.png").stat().st_size


def test_a_moving_object_is_timed_in_python_and_on_the_command_line(monkeypatch):
    scene = post_cell().with_object(interfaces.MOVED, mp.Box(0.1, 0.1, 0.1), (-0.9, 0, 1.1))
    case = interfaces.Case("post", scene, request("auto", time=30.0), moving=True)
    monkeypatch.setattr(interfaces, "_cases", lambda factors: [case])
    monkeypatch.setattr(interfaces, "_ros_interfaces", lambda stack: {})
    *_, row, no_service, no_move_group = interfaces.interface_table().splitlines()
    assert re.fullmatch(r"\| post +(\| [\d.]+, [\d.]+ +){2}\|", row)
    assert (no_service, no_move_group) == ("service is absent", "move_group, mgmp is absent")


def test_ratios_count_failures_in_the_times_but_not_in_the_lengths():
    comparison = Comparison([])
    for problem, theirs in enumerate([Sample(True, 0.002, 6.0), Sample(False, 0.010)]):
        comparison.add(problem, "ours", "ours", Sample(True, 0.001, 3.0 + problem))
        comparison.add(problem, "theirs", "ours", theirs)
    cells = [cell.strip() for cell in comparison.table().splitlines()[-1].split("|")]
    assert cells[2:6] == ["1/2", "6.00 (6.00×)", "9.60 (9.60×)", "6.00 (2.00×)"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "choose a benchmark"),
        ("--task kuka --robot baxter", "--robot does not apply"),
        ("--task kukka", "kukka"),
        ("--peers --robot kuka", "--problems and --out"),
    ],
)
def test_options_that_would_be_ignored_are_refused(words, message, capsys):
    assert main(["bench", *words.split()]) == 2
    assert message in capsys.readouterr().err


ON_A_CLUSTER = """
import numpy as np, ray
from mgmp_planner.parallel import Workers
from mgmp_planner.prior.bundled import BUNDLED
from mgmp_planner.prior.data import make_shard
cluster = ray.init(num_cpus=1, include_dashboard=False, _node_ip_address="127.0.0.1", object_store_memory=10**8)
jobs = [(BUNDLED["maze"]()[0], (0, index), 20) for index in range(2)]
there, here = (list(workers.map(make_shard, jobs)) for workers in (Workers(ray=cluster["gcs_address"]), Workers(1)))
ray.shutdown()
assert all(np.array_equal(a["routes"], b["routes"]) for a, b in zip(there, here, strict=True))
"""


def test_a_ray_cluster_makes_the_same_data():
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"], check=False).returncode:
        pytest.skip("Ray listens on every interface, so this needs a network namespace: unshare and ip")
    variables = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    variables["PYTHONPATH"] = str(Path(mp.__file__).parents[1])
    done = subprocess.run(
        [*isolated, sys.executable, "-c", ON_A_CLUSTER], env=os.environ | variables, timeout=300, check=False
    )
    assert done.returncode == 0
