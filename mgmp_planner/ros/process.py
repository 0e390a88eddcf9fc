"""Runs a node until Ctrl-C or SIGTERM, and leaves it time to bring an arm to rest before ROS goes away."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn, Protocol

import rclpy
from rclpy.action import ActionClient, ActionServer
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ..errors import InputError

_log = logging.getLogger(__name__)


class Program(Protocol):
    def run(self) -> None:
        """Slow start-up and upkeep, on a thread of its own. An InputError ends the process."""

    def close(self) -> None: ...


class _ToRosout(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR:  # rclpy ties a severity to each call site
            self._logger.error(self.format(record))
        elif record.levelno >= logging.WARNING:
            self._logger.warning(self.format(record))
        else:
            self._logger.info(self.format(record))


def in_background(function: Callable[..., Any], *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


class Spinner:
    """Runs a node's callbacks on a thread of their own."""

    def __init__(self, node: Node) -> None:
        self._node, self._executor = node, SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._closed, self._thread = False, threading.Thread(target=self._spin, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def _spin(self) -> None:
        while not self._closed:
            try:
                self._executor.spin_once()
            except Exception:  # one callback's fault, such as a reply to a client that has gone, must not end the node
                _log.exception("a callback failed")

    def close(self) -> None:
        """Withdraws the node at once, where silence would take the others up to 20 s to notice."""
        self._closed = True
        self._executor.create_task(lambda: None)
        if self._thread.is_alive():
            self._thread.join(0.5)
        self._executor.shutdown(0.0)  # it holds on to whatever it last waited for
        for waitable in list(self._node.waitables):
            if isinstance(waitable, ActionClient | ActionServer):
                waitable.destroy()
        self._node.destroy_node()


def _exit(status: int) -> NoReturn:
    """Without joining threads: one may be inside the compiler, or in a user's planner that never returns."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def run_node(name: str, make: Callable[[Node], Program]) -> NoReturn:
    """The exit status is 0 after a signal, 2 for unusable parameters or files, and 1 for any other fault."""
    done, status = threading.Event(), [0]
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: done.set())
    sys.setswitchinterval(0.001)  # so that a thread busy in Python holds up a reply for less long
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    spinner = Spinner(node := Node(name))
    package_log = logging.getLogger("mgmp_planner")
    package_log.addHandler(_ToRosout(node))
    package_log.setLevel(logging.INFO)
    package_log.propagate = False
    programs: list[Program] = []

    def run() -> None:
        try:
            programs.append(make(node))
            spinner.start()
            programs[0].run()
            return
        except InputError as error:
            _log.error("%s", error)
            status[0] = 2
        except Exception:
            _log.exception("the node failed")
            status[0] = 1
        done.set()

    in_background(run)
    while not done.wait(0.2):  # a signal that lands on another thread does not end a wait
        pass
    exit_status = status[0]  # from here on, the program's thread may trip over what is being closed
    for program in programs:
        program.close()
    logging.disable()
    threading.excepthook = lambda _: None  # threads that still poll ROS are about to lose it
    with suppress(Exception):
        spinner.close()
    time.sleep(0.05)  # for DDS to send the news
    _exit(exit_status)
