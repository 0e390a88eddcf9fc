"""OMPL from PyPI on one of our problems, with any check of a single state."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from ..extras import import_extra
from ..problem.problem import Problem


def first_path(
    problem: Problem, planner: str, is_free: Callable[[Sequence[float]], bool], step: float, seconds: float
) -> tuple[float, Array | None]:
    """The time until the first path, and that path. Edges are checked at states `step` apart."""
    ompl, dof = import_extra("ompl", "peers"), problem.space.dof
    ompl.util.setLogLevel(ompl.util.LOG_NONE)
    space, bounds = ompl.base.RealVectorStateSpace(dof), ompl.base.RealVectorBounds(dof)
    for j in range(dof):
        bounds.setLow(j, problem.space.lower[j])
        bounds.setHigh(j, problem.space.upper[j])
    space.setBounds(bounds)
    setup = ompl.geometric.SimpleSetup(space)
    setup.setStateValidityChecker(lambda state: is_free(state[0:dof]))
    information = setup.getSpaceInformation()
    information.setStateValidityCheckingResolution(step / space.getMaximumExtent())
    ends: list[Any] = [information.allocState(), information.allocState()]
    ends[0][0:dof], ends[1][0:dof] = problem.start.tolist(), problem.goals[0].tolist()
    setup.setStartAndGoalStates(*ends)
    any_length = ompl.base.PathLengthOptimizationObjective(information)
    any_length.setCostThreshold(ompl.base.Cost(math.inf))
    setup.setOptimizationObjective(any_length)
    setup.setPlanner(getattr(ompl.geometric, planner)(information))
    setup.setup()
    began = time.monotonic()
    setup.solve(seconds)
    taken = time.monotonic() - began
    if not setup.haveExactSolutionPath():
        return taken, None
    return taken, np.array([state[0:dof] for state in setup.getSolutionPath().getStates()])


def our_check(problem: Problem) -> Callable[[Sequence[float]], bool]:
    return lambda state: bool(problem.space.free(state))
