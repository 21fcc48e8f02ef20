"""The node's health, on `/diagnostics` and in its log."""

import time
from collections.abc import Sequence

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from umpcd_ros.events import Check, Severity

_PERIOD = 1.0  # seconds between reports while nothing changes
_QUIET = 10.0  # seconds before the same kind of complaint is logged again


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._name = node.get_fully_qualified_name().lstrip("/")
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._gist: list[tuple[Severity, str]] = []
        self._published = 0.0
        self._logged: dict[str, float] = {}

    def report(self, checks: Sequence[Check]) -> None:
        """Publish once a second, and at once when more than a number changes."""
        gist = [(check.severity, _without_numbers(check.message)) for check in checks]
        if gist == self._gist and time.monotonic() < self._published + _PERIOD:
            return
        self._gist, self._published = gist, time.monotonic()
        message = DiagnosticArray(status=[self._status(check) for check in checks])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def complain(self, line: str) -> None:
        """Log a line, unless one that differs only in its numbers was logged just now."""
        now, kind = time.monotonic(), _without_numbers(line)
        self._logged = {key: at for key, at in self._logged.items() if now < at + _QUIET}
        if kind not in self._logged:
            self._logged[kind] = now
            self._node.get_logger().warning(line)

    def _status(self, check: Check) -> DiagnosticStatus:
        return DiagnosticStatus(
            level=bytes([check.severity]),
            name=f"{self._name}: {check.name}",
            message=check.message,
            hardware_id=self._name,
            values=[KeyValue(key=key, value=value) for key, value in check.values.items()],
        )


def _without_numbers(line: str) -> str:
    return "".join(filter(str.isalpha, line))
