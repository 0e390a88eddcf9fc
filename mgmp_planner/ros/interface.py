"""The planner node's services and actions."""

import math
import time
from collections.abc import Callable
from typing import Any

from moveit_msgs.action import MoveGroup
from moveit_msgs.msg import PlannerInterfaceDescription
from moveit_msgs.srv import GetMotionPlan, QueryPlannerInterfaces
from rclpy.node import Node

from ..errors import ErrorCode
from ..messages.response import response_message
from ..pipeline import Response
from ..problem.budget import Budget
from ..settings import Settings
from .calls import wait_until
from .convert import filled
from .parameters import Declared
from .planning import Inquiry, Planning
from .scheduler import Job, Scheduler
from .servers import Action, Goal, serve


def budget_for(request: Any, arrived: float) -> Budget:
    budget, seconds = Budget(), request.allowed_planning_time
    budget.began = arrived
    budget.shorten(seconds if 0 < seconds < math.inf else 1.0)
    return budget


def move_result(response: Response) -> Any:
    message = response_message(response)
    del message["group_name"]
    message["planned_trajectory"] = message.pop("trajectory")
    return filled(MoveGroup.Result(), message)


class Interface:
    def __init__(self, node: Node, planning: Planning, scheduler: Scheduler, settings: Declared[Settings]) -> None:
        self._planning, self._scheduler, self._settings = planning, scheduler, settings
        self._actions = [Action(node, MoveGroup, "~/move_action", self._move)]
        node.create_service(QueryPlannerInterfaces, "~/query_planner_interface", self._list_planners)
        serve(node, GetMotionPlan, "~/plan_kinematic_path", self._plan)

    def close(self) -> None:
        self._scheduler.cancel_all()
        wait_until(lambda: all(action.idle for action in self._actions), 1.0)

    def _list_planners(self, _: Any, response: Any) -> Any:
        ids = list(self._planning.planners)
        response.planner_interfaces = [PlannerInterfaceDescription(name="MGMP", pipeline_id="mgmp", planner_ids=ids)]
        return response

    def _submit(self, request: Any, scene: Any, arrived: float, reply: Callable[[Response], None]) -> Job:
        inquiry = Inquiry(request, scene, budget_for(request, arrived), self._settings.value)
        job = Job(inquiry.budget, lambda: self._planning.answer(inquiry), reply)
        self._scheduler.submit(job)
        return job

    def _plan(self, call: Any, arrived: float, send: Callable[[Any], None]) -> None:
        def reply(response: Response) -> None:
            send(filled(GetMotionPlan.Response(), {"motion_plan_response": response_message(response)}))

        self._submit(call.motion_plan_request, None, arrived, reply)

    def _move(self, goal: Goal) -> None:
        def reply(response: Response) -> None:
            goal.end(move_result(response), bool(response))

        request, options = goal.request.request, goal.request.planning_options
        if not options.plan_only:
            reply(Response(ErrorCode.FAILURE, "only plan_only goals are supported"))
            return
        job = self._submit(request, options.planning_scene_diff, time.monotonic(), reply)
        goal.on_cancel = lambda: self._scheduler.cancel(job)
