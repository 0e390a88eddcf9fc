"""The planner node, `mgmp_node`. See docs/node.md."""

from typing import TYPE_CHECKING

from .process import run_node

if TYPE_CHECKING:
    from rclpy.node import Node

    from .process import Program


def _planner(node: "Node") -> "Program":
    from .planner import Planner  # loads the kernels, which may take a while: Ctrl-C has to work by now

    return Planner(node)


def main() -> None:
    run_node("mgmp_planner", _planner)


if __name__ == "__main__":
    main()
