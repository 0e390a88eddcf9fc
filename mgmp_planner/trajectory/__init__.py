"""From a path to a timed, certified trajectory."""
