"""The default planner."""

from collections.abc import Iterator

from ..problem.problem import Path, Problem
from . import rrt_connect


def plan(problem: Problem) -> Iterator[Path]:
    yield from rrt_connect.plan(problem)
