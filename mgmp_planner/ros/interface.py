"""The planner node's services and actions."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from moveit_msgs.action import ExecuteTrajectory, MoveGroup
from moveit_msgs.msg import PlannerInterfaceDescription
from moveit_msgs.srv import GetMotionPlan, QueryPlannerInterfaces
from rclpy.node import Node

from ..errors import ErrorCode, InputError
from ..messages.response import response_message, trajectory_message
from ..pipeline import Response
from ..problem.budget import Budget
from ..settings import Settings
from .aftermath import Aftermath
from .calls import wait_until
from .controllers import Controllers
from .convert import filled
from .execution import Execution
from .in_place import receive_in_place
from .kept_worlds import KeptWorlds
from .mesh_replies import deferred_mesh, send_meshes_in_place
from .parameters import Declared
from .planning import Inquiry, Planning, budget_for, is_whole
from .process import in_background
from .scheduler import Job, Scheduler, failure
from .servers import Action, Goal, serve

STOPPING_SECONDS = 4.0  # at shutdown; `ros2 launch` waits five before it sends SIGTERM
_log = logging.getLogger(__name__)


def _move_result(response: Response, execution: Execution | None = None) -> Any:
    message = response_message(response, deferred_mesh)
    del message["group_name"]
    message["planned_trajectory"] = message.pop("trajectory")
    if execution:
        message["executed_trajectory"] = {"joint_trajectory": trajectory_message(execution.executed)}
    return filled(MoveGroup.Result(), message)


def _execute_result(response: Response, _: Execution | None = None) -> Any:
    return filled(ExecuteTrajectory.Result(), {"error_code": response_message(response, deferred_mesh)["error_code"]})


class Interface:
    def __init__(
        self,
        node: Node,
        planning: Planning,
        scheduler: Scheduler,
        controllers: Controllers,
        settings: Declared[Settings],
    ) -> None:
        self._planning, self._scheduler, self._controllers, self._settings = planning, scheduler, controllers, settings
        self._aftermath, self._worlds, self._closing = Aftermath(node, planning.options), KeptWorlds(), False
        self.execution: Execution | None = None  # the one under way
        self.execution_fault = ""  # of the last one
        self.crash = ("", 0.0)  # the last, and when by time.monotonic
        receive_in_place(
            GetMotionPlan.Request, *(kind.Impl.SendGoalService.Request for kind in (MoveGroup, ExecuteTrajectory))
        )
        send_meshes_in_place(GetMotionPlan.Response, "motion_plan_response.trajectory_start")
        send_meshes_in_place(MoveGroup.Impl.GetResultService.Response, "result.trajectory_start")
        self._actions = [
            Action(node, ExecuteTrajectory, "~/execute_trajectory", self._execute),
            Action(node, MoveGroup, "~/move_action", self._move),
        ]
        node.create_service(QueryPlannerInterfaces, "~/query_planner_interface", self._list_planners)
        serve(node, GetMotionPlan, "~/plan_kinematic_path", self._plan)

    def close(self) -> None:
        self._closing = True
        if execution := self.execution:
            execution.stop_asked.set()
        self._scheduler.cancel_all()
        if not all(action.idle for action in self._actions):
            wait_until(lambda: all(action.idle for action in self._actions), STOPPING_SECONDS)
            time.sleep(0.1)  # for the results to go out

    def _list_planners(self, _: Any, response: Any) -> Any:
        ids = list(self._planning.planners)
        response.planner_interfaces = [PlannerInterfaceDescription(name="MGMP", pipeline_id="mgmp", planner_ids=ids)]
        return response

    def _inquiry(self, request: Any, scene: Any, arrived: float) -> Inquiry:
        return Inquiry(request, scene, budget_for(request, arrived), self._settings.value)

    def _submit(self, inquiry: Inquiry, solve: Callable[[Inquiry], Response], send: Callable[[Response], None]) -> Job:
        def reply(response: Response) -> None:
            send(response)
            if response.code == ErrorCode.CRASH:
                self.crash = response.message, time.monotonic()
            self._aftermath.add(self._planning.description, inquiry, response)

        job = Job(inquiry.budget, lambda: solve(inquiry), reply)
        self._scheduler.submit(job)
        return job

    def _plan(self, call: Any, arrived: float, send: Callable[[Any], None]) -> None:
        def reply(response: Response) -> None:
            send(filled(GetMotionPlan.Response(), {"motion_plan_response": response_message(response, deferred_mesh)}))

        self._submit(self._inquiry(call.motion_plan_request, None, arrived), self._planning.answer, reply)

    def _move(self, goal: Goal) -> None:
        def reply(response: Response) -> None:
            told = replace(response, start=None) if inquiry.kept else response  # the plugin has the start itself
            goal.end(_move_result(told), bool(response))

        options = goal.request.planning_options
        inquiry = self._inquiry(goal.request.request, scene := options.planning_scene_diff, time.monotonic())
        try:
            inquiry.kept = self._worlds.receive(self._planning.description.robot, scene)
            if inquiry.kept and not (options.plan_only and is_whole(scene)):
                raise InputError("a scene with the plugin's name must be whole, and only be planned on")
            if options.look_around and not options.plan_only:
                raise InputError("look_around is not supported")
        except InputError as error:
            reply(failure(error))
            return
        if options.plan_only:
            job = self._submit(inquiry, self._planning.answer, reply)
            goal.on_cancel = lambda: self._scheduler.cancel(job)
        else:
            self._begin(goal, MoveGroup, _move_result, lambda run: run.plan_and_execute(inquiry, options))

    def _execute(self, goal: Goal) -> None:
        inquiry = Inquiry(None, None, Budget(), self._settings.value)
        self._begin(goal, ExecuteTrajectory, _execute_result, lambda run: run.execute(goal.request, inquiry))

    def _begin(self, goal: Goal, kind: Any, result: Callable[..., Any], run: Callable[[Execution], str]) -> None:
        """One at a time, even for different arms: each motion is proved against the others standing still."""
        if self.execution or self._closing:
            why = "the node is shutting down" if self._closing else "another motion is being executed; cancel it first"
            goal.end(result(Response(ErrorCode.FAILURE, why)), False)
            return
        execution = self.execution = Execution(
            self._planning, self._controllers, self._submit, lambda state: goal.feedback(kind.Feedback(state=state))
        )

        def cancel() -> None:
            execution.stop_asked.set()
            if execution.job:
                self._scheduler.cancel(execution.job)

        def see_through() -> None:
            try:
                outcome = Response(ErrorCode.SUCCESS, run(execution))
            except Exception as error:
                outcome = failure(error)
                _log.warning("a motion was not completed: %s", outcome.message)
            self.execution_fault = "" if outcome or outcome.code == ErrorCode.PREEMPTED else outcome.message
            self.execution = None
            first = outcome if execution.first is None else execution.first
            goal.end(result(replace(first, code=outcome.code, message=outcome.message), execution), bool(outcome))

        goal.on_cancel = cancel
        in_background(see_through)
