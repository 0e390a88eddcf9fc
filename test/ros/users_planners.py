"""The node, with planners of a user's own that misbehave."""

import time

import mgmp_planner as mp
from mgmp_planner.ros.node import main


def raises(problem):
    raise ZeroDivisionError("a slip of the user's")


def dawdles(problem):
    time.sleep(2.0)


def searches_for_ever(problem):
    while True:
        problem.budget.check()
        time.sleep(0.001)


if __name__ == "__main__":
    for planner in (raises, dawdles, searches_for_ever):
        mp.register_planner(planner.__name__, planner)
    main()
