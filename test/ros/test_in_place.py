"""Views against rclpy's own reading of the same bytes."""

import gc
import random

import numpy as np
import pytest
from moveit_msgs.action import ExecuteTrajectory, MoveGroup
from moveit_msgs.msg import PlanningScene
from rclpy.serialization import deserialize_message, serialize_message
from rosidl_parser import definition as idl

from mgmp_planner.ros.convert import message_class
from mgmp_planner.ros.in_place import deserialised, receive_in_place, view_of


def random_value(slot, rng):
    if isinstance(slot, idl.NamespacedType):
        return random_message(message_class(*slot.namespaced_name()), rng)
    if isinstance(slot, idl.AbstractString):
        return rng.choice(["", "link", "étagère n° 2"])
    if isinstance(slot, idl.BasicType):
        special = {"boolean": rng.random() < 0.5, "octet": b"\x03", "float": 0.25, "double": rng.uniform(-9, 9)}
        return special.get(slot.typename, rng.randrange(100))
    count = slot.size if isinstance(slot, idl.Array) else rng.randrange(3)
    return [random_value(slot.value_type, rng) for _ in range(count)]


def random_message(kind, rng):
    slots = zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True)
    return kind(**{name: random_value(slot, rng) for name, slot in slots})


def plain(value):
    if hasattr(value, "get_fields_and_field_types"):
        parts = [plain(getattr(value, name)) for name in value.get_fields_and_field_types()]
        return parts[0] if type(value).__name__ == "MeshTriangle" else parts
    if isinstance(value, str | int | float | np.number):
        return value
    return value[0] if type(value) is bytes and value == b"\x03" else [plain(entry) for entry in value]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("kind", [MoveGroup.Impl.SendGoalService.Request, ExecuteTrajectory.Goal])
def test_a_view_has_every_field_of_the_message(kind, seed):
    message = random_message(kind, random.Random(seed))
    assert plain(view_of(message)) == plain(message)
    assert plain(deserialised(serialize_message(message), kind)) == plain(message)


def test_a_part_of_a_received_view_outlives_the_whole(monkeypatch):
    message = random_message(PlanningScene, random.Random(0))
    data = serialize_message(message)
    monkeypatch.setattr(type(PlanningScene), "_CONVERT_TO_PY", type(PlanningScene)._CONVERT_TO_PY)
    receive_in_place(PlanningScene)
    world = deserialize_message(data, PlanningScene).world
    gc.collect()
    others = [deserialize_message(serialize_message(PlanningScene()), PlanningScene) for _ in range(20)]
    assert not isinstance(others[0], PlanningScene)
    assert plain(world) == plain(message.world)


def test_a_view_leaves_nothing_behind():
    data = serialize_message(random_message(PlanningScene, random.Random(0)))

    def objects_after(readings):
        for _ in range(readings):
            plain(deserialised(data, PlanningScene))
        gc.collect()
        return len(gc.get_objects())

    before = objects_after(1)
    assert objects_after(100) - before < 50
