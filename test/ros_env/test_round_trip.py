"""The table's types must survive a trip over DDS, so that a failure elsewhere is the planner's and not theirs."""

import os
import time

import layouts
import pytest

try:
    import rclpy
    from moveit_msgs.action import MoveGroup
    from moveit_msgs.msg import CollisionObject, MoveItErrorCodes, PlanningScene
    from moveit_msgs.srv import GetPlanningScene
    from rclpy.action import ActionClient, ActionServer
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.serialization import deserialize_message, serialize_message
    from shape_msgs.msg import Plane
except ModuleNotFoundError as error:
    pytest.skip(f"needs ROS 2 and MoveIt's messages (see build.py): {error}", allow_module_level=True)

TIMEOUT = 20.0


@pytest.fixture
def node():
    context = rclpy.Context()
    context.init()
    node = rclpy.create_node("round_trip", namespace=f"test_{os.getpid()}", context=context)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    yield node
    executor.shutdown()
    node.destroy_node()
    context.shutdown()


@pytest.fixture
def scene():
    scene = PlanningScene(name="shelf", is_diff=True)
    scene.robot_state.joint_state.position = [0.5, -1.25]
    scene.world.octomap.octomap.data = [-128, 0, 127]
    scene.world.collision_objects = [
        CollisionObject(id="floor", operation=CollisionObject.APPEND, planes=[Plane(coef=[0.0, 0.0, 1.0, -0.25])])
    ]
    return scene


def result_of(future, node):
    deadline = time.monotonic() + TIMEOUT
    while not future.done():
        assert time.monotonic() < deadline, "no answer"
        node.executor.spin_once(timeout_sec=0.1)
    return future.result()


@pytest.mark.parametrize("name", [name for name in layouts.DEFINITIONS if "/msg/" in name])
def test_message_serialises(name):
    package, _, stem = name.split("/")
    message_type = getattr(pytest.importorskip(f"{package}.msg"), stem)
    assert deserialize_message(serialize_message(message_type()), message_type) == message_type()


def test_service(node, scene):
    node.create_service(GetPlanningScene, "scene", lambda request, response: GetPlanningScene.Response(scene=scene))
    client = node.create_client(GetPlanningScene, "scene")
    assert client.wait_for_service(TIMEOUT)
    assert result_of(client.call_async(GetPlanningScene.Request()), node).scene == scene


def test_action(node, scene):
    def execute(handle):
        handle.succeed()
        intact = handle.request.planning_options.planning_scene_diff == scene
        return MoveGroup.Result(error_code=MoveItErrorCodes(message="intact" if intact else "changed"))

    server = ActionServer(node, MoveGroup, "plan", execute)
    client = ActionClient(node, MoveGroup, "plan")
    assert client.wait_for_server(TIMEOUT)
    goal = MoveGroup.Goal()
    goal.planning_options.planning_scene_diff = scene
    handle = result_of(client.send_goal_async(goal), node)
    assert result_of(handle.get_result_async(), node).result.error_code.message == "intact"
    client.destroy()
    server.destroy()
