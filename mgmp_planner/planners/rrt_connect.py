"""RRT-Connect, then shortcuts, then the path is pulled taut."""

from collections.abc import Callable, Iterator

from ..arrays import Array
from ..kernels.shortcut import shortcut
from ..problem.problem import Path, Problem
from .sampler import sample_path
from .taut import cleared, pulled

SHORTCUTS, PULLS = 80, 8


def _shortcut(problem: Problem, route: Array) -> Array:
    return shortcut(problem.world, route, SHORTCUTS)


def sampled_route(
    problem: Problem, seed: Array | None = None, shorten: Callable[[Problem, Array], Array] = _shortcut
) -> Array:
    """The sampler's polyline, shortened. Raises when the time is up."""
    with problem.stage("search"):
        route = sample_path(problem, seed=seed)
        assert route is not None
    with problem.stage("shortcut"):
        return shorten(problem, route)


def smoothed(problem: Problem, route: Array, pulls: int = PULLS, pull: float = 0.2) -> Array | None:
    """Control points of a proved spline near a route. A straight route that has its margin stays straight."""
    if len(route) == 2 and problem.blocked_at(route, extra=0.5 * problem.settings.margin) is None:
        return route
    with problem.stage("optimise"):
        return cleared(problem, pulled(problem, route, pulls, pull))


def plan(problem: Problem) -> Iterator[Path]:
    seeds = sorted(problem.seeds, key=lambda seed: not problem.looks_free(seed))
    while True:
        route = sampled_route(problem, seeds.pop(0) if seeds else None)
        if (controls := smoothed(problem, route)) is not None:
            yield Path(controls, "rrt_connect")
        yield Path(route, "rrt_connect")
        problem.world.set(prove_edges=True)  # something thin slipped between the sampled states
