"""A recording's time, let pass in real time."""

import time

from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from umpcd_ros.events import SECOND
from umpcd_ros.ros.types import ROS_TYPES

_CLOCK_STEP = SECOND // 50
_SLACK = 0.02  # seconds of lateness that are made up for


class Pacer:
    """Waits for each recorded time, and publishes it on `/clock` along the way."""

    def __init__(self, node: Node, rate: float) -> None:
        self._publisher = node.create_publisher(Clock, "/clock", 1)
        self._rate = rate
        self.restart()

    def restart(self) -> None:
        self._recorded: int | None = None

    def wait_for(self, recorded: int) -> None:
        if self._recorded is None or recorded < self._recorded - SECOND:
            self._recorded, self._due = recorded, time.monotonic()
            self._announce(recorded)
        while self._recorded < recorded:
            step = min(recorded - self._recorded, _CLOCK_STEP)
            self._recorded += step
            # After slow reading, go on from now: a burst would make the node drop sweeps.
            self._due = max(self._due + step / SECOND / self._rate, time.monotonic() - _SLACK)
            time.sleep(max(self._due - time.monotonic(), 0))
            if self._recorded - self._announced >= _CLOCK_STEP:
                self._announce(self._recorded)

    def _announce(self, recorded: int) -> None:
        self._announced = recorded
        self._publisher.publish(Clock(clock=ROS_TYPES.time(recorded)))
