"""The one way through, for the node and for every replay. It reads stamps, never a clock."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from umpcd_ros.events import Answer, Check, Event, Severity, Sweep, UnreadableSweep
from umpcd_ros.settings import Settings


class Pipeline:
    def __init__(self, detector: Any, settings: Settings | None = None) -> None:
        self.detector = detector
        self.settings = settings or Settings()
        self._status = "no cloud yet"
        self._latency = 0.0

    def feed(self, event: Event) -> list[Answer]:
        if not isinstance(event, Sweep | UnreadableSweep):
            return []
        origin = event.origin
        answer = Answer(origin.source, origin.stamp, origin.frame_id, origin.arrival)
        if isinstance(event, UnreadableSweep):
            self._status = event.reason
            return [replace(answer, status=event.reason)]
        self._status = "ok"
        result = self.detector(event.points)
        return [
            replace(
                answer,
                cloud=event.points[:, :3],
                detections=result.detections,
                obstacles=result.obstacles,
                disagreement=result.disagreement,
            )
        ]

    def run(self, events: Iterable[Event]) -> Iterator[Answer]:
        for event in events:
            yield from self.feed(event)

    def retune(self, settings: Settings) -> None:
        self.settings = settings
        if settings.score_threshold is not None:
            self.detector.min_score = settings.score_threshold

    def note_latency(self, seconds: float) -> None:
        self._latency = seconds

    def health(self, now: int | None = None, cloud_topics: Sequence[str] = ()) -> list[Check]:
        severity = Severity.OK if self._status == "ok" else Severity.ERROR
        return [Check("lookout", severity, self._status, {"latency": f"{self._latency:.3f}"})]
