"""The streamer between a client and a simulated bridge."""

import time

import numpy as np
import pytest
from control_msgs.action import FollowJointTrajectory
from oracle import controller_curve
from ros_stand_ins import Driver, Result
from std_msgs.msg import Float64

from mgmp_planner import Trajectory
from mgmp_planner.bench.trial import Trial
from mgmp_planner.messages.response import time_message, trajectory_message
from mgmp_planner.ros.calls import wait_until
from mgmp_planner.ros.convert import filled

JointCommand = pytest.importorskip("baxter_core_msgs.msg").JointCommand
JOINTS = {
    side: tuple(f"{side}_{name}" for name in ("s0", "s1", "e0", "e1", "w0", "w1", "w2")) for side in ("left", "right")
}
HOME = dict.fromkeys(JOINTS["left"] + JOINTS["right"], 0.0)


class Bridge(Driver):
    """Each joint goes where it is told, unless it is `jammed`."""

    def __init__(self, trial):
        super().__init__(trial, HOME, "/robot/joint_states")
        self.trial, self.commands, self.jammed = trial, {side: [] for side in JOINTS}, ()
        for side in JOINTS:
            topic = f"/robot/limb/{side}/joint_command"
            self.node.create_subscription(JointCommand, topic, lambda message, s=side: self._obey(s, message), 100)

        self.ratios = {side: [] for side in JOINTS}

    def open_on_request(self):
        """As the real one, it listens to a speed ratio only once it is asked to."""
        service = pytest.importorskip("baxter_bridge.srv").Open

        def open_topic(request, response):
            heard = self.ratios[request.topic.split("/")[3]]
            self.node.create_subscription(Float64, request.topic, lambda message: heard.append(message.data), 10)
            return response

        self.node.create_service(service, "/robot/bridge_open", open_topic)

    def _obey(self, side, message):
        self.commands[side].append(message)
        told = zip(message.names, message.command, strict=True)
        self.positions = self.positions | {name: value for name, value in told if name not in self.jammed}

    def send(self, side, motion, stamp=0):
        message = trajectory_message(motion) | {"header": {"stamp": time_message(stamp)}}
        goal = filled(FollowJointTrajectory.Goal(), {"trajectory": message})
        return self.trial.send(FollowJointTrajectory, f"{side}_arm_controller/follow_joint_trajectory", goal)

    def sent(self, side):
        return np.array([message.command for message in self.commands[side]])

    def await_silence(self):
        """The streamer repeats its last command a few times, and then leaves the arm to other programs."""
        count = None
        while count != (count := sum(map(len, self.commands.values()))):
            time.sleep(0.1)


def swing(side, distance=0.1, seconds=0.5, start=0.0):
    knots = np.zeros((2, 3, 7))
    knots[:, 0] = [[start], [start + distance]]
    return Trajectory(JOINTS[side], np.array([0, round(seconds * 1e9)]), knots)


def outcome(errand):
    assert errand.ended.wait(30)
    return errand.result


@pytest.fixture(scope="module")
def running():
    with Trial() as trial, Bridge(trial) as bridge:
        trial.start("mgmp_planner.ros.baxter_streamer")
        for side in JOINTS:
            assert wait_until(lambda s=side: outcome(bridge.send(s, swing(s, 0.0, 0.01))).error_code == 0, 30, 0.1)
        yield bridge


@pytest.fixture
def bridge(running):
    running.await_silence()
    running.jammed, running.reporting, running.commands = (), True, {side: [] for side in JOINTS}
    running.place(HOME)
    return running


def under_way(bridge, side):
    errand = bridge.send(side, swing(side, 1.0, 4.5))
    assert wait_until(lambda: bridge.positions[f"{side}_s1"] > 0.01, 20)
    return errand


def assert_holds(bridge, side):
    bridge.await_silence()
    last = bridge.sent(side)[-5:]
    assert (last == last[0]).all()
    assert last.max() < 0.5


def test_it_streams_the_curve_in_position_mode(bridge):
    motion = swing("left")
    assert outcome(bridge.send("left", motion)).error_code == Result.SUCCESSFUL
    bridge.await_silence()
    assert {(message.mode, tuple(message.names)) for message in bridge.commands["left"]} == {(1, JOINTS["left"])}
    assert not bridge.commands["right"]
    sent, times = bridge.sent("left")[:, 0], np.linspace(0, 0.5, 2001)
    when = np.interp(
        sent[(sent > 1e-3) & (sent < 0.099)], controller_curve(motion.times, motion.knots)(times)[:, 0], times
    )
    assert np.median(np.diff(when)) == pytest.approx(0.01, abs=0.003)
    assert sent[-1] == pytest.approx(0.1)


def test_two_arms_with_one_stamp_get_the_same_commands(bridge):
    stamp = bridge.node.get_clock().now().nanoseconds + 300_000_000
    errands = [bridge.send(side, swing(side), stamp) for side in JOINTS]
    assert [outcome(errand).error_code for errand in errands] == [0, 0]
    left, right = (set(bridge.sent(side)[:, 0]) for side in JOINTS)
    assert len(left & right) > 0.8 * len(left) > 10


def test_it_holds_on_cancel(bridge):
    (errand := under_way(bridge, "left")).cancel()
    assert outcome(errand).error_string == "cancelled"
    assert_holds(bridge, "left")


def test_a_jammed_joint_stops_both_arms(bridge):
    bridge.jammed = ("left_e1",)
    errands = [under_way(bridge, side) for side in JOINTS]
    for errand, side in zip(errands, JOINTS, strict=True):
        assert outcome(errand).error_code == Result.PATH_TOLERANCE_VIOLATED
        assert "left_e1" in errand.result.error_string
        assert_holds(bridge, side)
    assert bridge.sent("left")[-1, 3] == 0.0, "it must not keep pushing"


def test_it_holds_when_joint_states_stop(bridge):
    errand, bridge.reporting = under_way(bridge, "right"), False
    assert "stale" in outcome(errand).error_string
    assert_holds(bridge, "right")


@pytest.mark.parametrize(
    ("motion", "code", "words"),
    [
        (swing("right"), Result.INVALID_JOINTS, "left_s0"),
        (swing("left", start=0.2), Result.INVALID_GOAL, "from where it is now"),
        (swing("left", distance=1.0), Result.INVALID_GOAL, "speed_ratio"),
        (swing("left", distance=np.nan), Result.INVALID_GOAL, "not finite"),
        (swing("left", seconds=0.0), Result.INVALID_GOAL, "increase"),
    ],
)
def test_an_unsafe_goal_moves_nothing(bridge, motion, code, words):
    result = outcome(bridge.send("left", motion))
    assert (result.error_code, words in result.error_string) == (code, True), result
    assert not bridge.commands["left"]


def test_it_moves_past_baxters_usual_speed_only_once_the_bridge_passes_the_ratio_on(bridge):
    brisk = swing("left", distance=0.2)
    assert "set_speed_ratio" in outcome(bridge.send("left", brisk)).error_string
    assert not bridge.commands["left"]
    bridge.open_on_request()
    assert wait_until(lambda: outcome(bridge.send("left", brisk)).error_code == Result.SUCCESSFUL, 20, 0.1)
    assert wait_until(lambda: bridge.ratios["left"][-1] == 0.3, 10)
    assert bridge.ratios["left"][0] == 0.6
