"""A bag of the node's own topics, with the TF that places them."""

from collections.abc import Sequence
from dataclasses import replace

from umpcd_ros.events import Answer, Check, Odometry, Transform
from umpcd_ros.messages.topics import topics_for
from umpcd_ros.recordings.bag_writer import BagWriter
from umpcd_ros.recordings.recording import Reading
from umpcd_ros.recordings.replay import Sink
from umpcd_ros.settings import NODE_NAME

LIBRARY = "umpcd_ros results 1"  # in the file's header: tells it from a recording


class TopicsBag(Sink):
    def __init__(self, bag: BagWriter) -> None:
        self._bag = bag
        self._placed: set[str] = set()  # frames that TF gives a parent

    def navigation(self, reading: Reading) -> None:
        if isinstance(reading, Odometry):
            if reading.child not in self._placed:
                self._bag.write_transform(reading)
        elif isinstance(reading, Transform):
            self._placed.add(reading.child)
            self._bag.write_transform(reading)

    def answer(self, answer: Answer) -> None:
        if answer.stamp is None:
            answer = replace(answer, stamp=answer.arrival)
        for topic in topics_for(answer):
            message = topic.fill(self._bag.types, answer)
            self._bag.write(f"/{NODE_NAME}/{topic.name}", message, answer.arrival or 0)

    def health(self, checks: Sequence[Check], time: int) -> None:
        types = self._bag.types
        pair = types["diagnostic_msgs/msg/KeyValue"]
        statuses = [
            types["diagnostic_msgs/msg/DiagnosticStatus"](
                level=int(check.severity),
                name=f"{NODE_NAME}: {check.name}",
                message=check.message,
                values=[pair(key=key, value=value) for key, value in check.values.items()],
            )
            for check in checks
        ]
        array = types["diagnostic_msgs/msg/DiagnosticArray"]
        self._bag.write("/diagnostics", array(header=types.header(time, ""), status=statuses), time)
