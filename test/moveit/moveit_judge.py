"""Real MoveIt's view of scenes, states and constraints. It runs in a child process, as moveit_py crashes at exit."""

import tempfile
from copy import copy
from pathlib import Path

from mgmp_planner.bringup.description import Description
from mgmp_planner.bringup.parameters import pipeline_parameters, write_parameter_file

_moveit = None


def start(files):
    from moveit.planning import MoveItPy

    global _moveit
    parameters = Description.load(*files).parameters() | pipeline_parameters(["ompl"])
    parameters["planning_pipelines"] = {"pipeline_names": ["ompl"]}
    parameters["planning_scene_monitor_options"] = {"joint_state_topic": "", "wait_for_initial_state_timeout": 0.0}
    with tempfile.TemporaryDirectory() as folder:
        file = write_parameter_file(Path(folder, "parameters.yaml"), {"/**": parameters})
        _moveit = MoveItPy("judge", "judge", [str(file)], provide_planning_service=False)


def _scene():
    return _moveit.get_planning_scene_monitor().read_only()


def groups():
    model = _moveit.get_robot_model()
    return {name: model.get_joint_model_group(name).active_joint_model_names for name in model.joint_model_group_names}


def apply(message):
    """Whether MoveIt took the whole of it."""
    return _moveit.get_planning_scene_monitor().new_planning_scene_message(message)


def whole_scene():
    with _scene() as scene:
        return scene.planning_scene_message


def frames(names):
    with _scene() as scene:
        scene.current_state.update()
        return {name: scene.get_frame_transform(name).copy() for name in names if scene.knows_frame_transform(name)}


def _states(scene, group, states):
    state = copy(scene.current_state)
    for q in states:
        state.set_joint_group_active_positions(group, q)
        state.update()
        yield state


def colliding(group, states):
    with _scene() as scene:
        return [scene.is_state_colliding(state, group) for state in _states(scene, group, states)]


def satisfying(group, states, constraints):
    with _scene() as monitored:
        scene = copy(monitored)  # the monitor's own takes objects' frames from the scene as it was last published
        return [scene.is_state_constrained(state, constraints) for state in _states(scene, group, states)]
