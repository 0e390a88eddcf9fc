"""The package as a wheel, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROGRAM = """
import sys, mgmp_planner
from mgmp_planner.cli import main
assert mgmp_planner.__file__.startswith(sys.argv[1]), mgmp_planner.__file__
assert main(["check", "--robot", "baxter"]) == 0
assert main(["plan", "--robot", "kuka", "--planner", "mgmp", "--goal", "home"]) == 0
assert "torch" not in sys.modules
sys.modules["viser"] = None
assert main(["view", "--robot", "kuka"]) == 2
"""


def test_a_wheel_plans_with_the_bundled_robots_and_priors_and_names_a_missing_extra(tmp_path):
    source, prefix = tmp_path / "source", tmp_path / "prefix"
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "install", "log", "out")
    shutil.copytree(ROOT, source, ignore=unwanted)
    # Without --ignore-installed, pip would first remove the installation that is running this test.
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--ignore-installed"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, "--prefix", prefix, source], check=True)
    shutil.rmtree(source)
    environment = {**os.environ, "PYTHONPATH": sysconfig.get_path("purelib", vars={"base": str(prefix)})}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, prefix], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "baxter.safetensors" in done.stdout
    assert 'pip install ".[viewer]"' in done.stderr
