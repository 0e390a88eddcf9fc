"""The launch files' last step: gives move_group the scene that they were asked for, and exits."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import rclpy
from moveit_msgs.srv import ApplyPlanningScene
from rclpy.signals import SignalHandlerOptions

from ..ros.convert import filled

_PATIENCE = 20.0  # seconds


def _apply(path: Path) -> int:
    node = rclpy.create_node("load_scene")
    request = filled(ApplyPlanningScene.Request(), {"scene": json.loads(path.read_bytes())})
    client = node.create_client(ApplyPlanningScene, "apply_planning_scene")
    while True:  # the call can be repeated, and its reply is lost if DDS has yet to match both ways
        while not client.wait_for_service(0.2):
            pass
        future = client.call_async(request)
        rclpy.spin_until_future_complete(node, future, timeout_sec=_PATIENCE)
        if future.done():
            break
    if not future.result().success:
        node.get_logger().error("move_group refused the scene; its log says why")
        return 1
    node.get_logger().info(f"the scene has {len(request.scene.world.collision_objects)} objects")
    return 0


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        sys.exit(_apply(Path(sys.argv[1])))
