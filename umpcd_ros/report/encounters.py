"""How near each tracked object came, from every sweep, whether or not the page draws it."""

import heapq
import math
from dataclasses import dataclass, field
from typing import Any

from umpcd_ros.events import Answer, Track
from umpcd_ros.report.reel import Instant

MOST = 1000  # the nearest are listed
_PATH = 64  # vertices, at most


@dataclass
class _Encounter:
    first: float
    row: dict[str, Any] = field(default_factory=lambda: {"closest": math.inf})
    path: list[tuple[float, float, float]] = field(default_factory=list)  # time, x, y
    step: float = 0.25  # seconds between vertices

    def see(self, track: Track, level: str, instant: Instant) -> None:
        (x, y, _), time = track.center, round(instant.time, 2)
        self.row.update(id=track.id, label=track.label, length=round(track.size[0], 1))
        self.row.update(first=round(self.first, 2), last=time)
        if (distance := math.dist((x, y), instant.place)) < self.row["closest"]:
            speed = round(math.hypot(*track.velocity), 2)
            self.row.update(closest=distance, time=time, speed=speed, level=level)
        if not self.path or time >= self.path[-1][0] + self.step:
            self.path.append((time, round(x, 1), round(y, 1)))
        if len(self.path) > _PATH:
            self.path, self.step = self.path[::2], self.step * 2


class Encounters:
    def __init__(self) -> None:
        self.count = 0
        self._open: dict[str, _Encounter] = {}
        self._nearest: list[tuple[float, int, _Encounter]] = []  # a heap, the farthest on top

    def add(self, answer: Answer, instant: Instant) -> None:
        levels = {each.id: each.level for each in answer.detections}
        tracks = answer.tracks or ()
        for track in tracks:
            if track.detection_id in levels:
                encounter = self._open.setdefault(track.id, _Encounter(instant.time))
                encounter.see(track, levels[track.detection_id], instant)
        self._end(self._open.keys() - {track.id for track in tracks})

    def rows(self) -> list[dict[str, Any]]:
        self._end(set(self._open))
        return [
            {**each.row, "closest": round(each.row["closest"], 1), "path": each.path}
            for _, _, each in sorted(self._nearest, reverse=True)
        ]

    def _end(self, names: set[str]) -> None:
        for name in sorted(names):
            self.count += 1
            encounter = self._open.pop(name)
            heapq.heappush(self._nearest, (-encounter.row["closest"], self.count, encounter))
            if len(self._nearest) > MOST:
                heapq.heappop(self._nearest)
