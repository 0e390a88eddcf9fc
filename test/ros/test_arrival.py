"""When a message counts as having arrived, which is when its request's time starts to run."""

import time

import pytest

from mgmp_planner.ros.inbox import arrival

MINUTE = 60 * 10**9


def test_the_wait_in_the_middleware_counts():
    received = time.time_ns() - MINUTE
    assert time.monotonic() - arrival(received, received - 1000) == pytest.approx(60, abs=5)


@pytest.mark.parametrize("skew", [-MINUTE, MINUTE])
def test_the_sender_s_clock_does_not(skew):
    sent = time.time_ns() + skew
    for received in (sent, 0, time.time_ns()):
        assert arrival(received, sent) == pytest.approx(time.monotonic(), abs=5)
