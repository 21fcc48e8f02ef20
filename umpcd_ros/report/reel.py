"""The frames of a page, kept on disk and thinned evenly to stay within a size."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, get_args

import numpy as np

from umpcd_ros.events import Answer
from umpcd_ros.records import Level
from umpcd_ros.report.frames import pack_frame

BUDGET = 30_000_000  # bytes, which Base64 makes 40 MB
_MOST_FRAMES = 12_000
_FINE_CELL, _COARSE_CELL = 0.1, 0.25  # metres: while every sweep fits, and after that
_LEVELS = get_args(Level)

_ROW = np.dtype(
    [
        ("offset", "i8"),
        ("bytes", "i8"),
        ("time", "f8"),
        ("x", "f8"),
        ("y", "f8"),
        ("part", "i4"),
        # Summed over the frame's sweep and those passed over after it:
        ("sweeps", "i4"),
        ("failed", "i4"),
        ("levels", "i4", len(_LEVELS)),
        ("sigma", "f8"),
    ]
)
_SUMS = ("sweeps", "failed", "levels", "sigma")


@dataclass(frozen=True)
class Instant:
    time: float  # seconds into the survey
    part: int  # which of its recordings
    place: tuple[float, float]  # of the own boat


class Reel:
    def __init__(self, spool: IO[bytes], budget: int = BUDGET) -> None:
        self.stride = 1  # one sweep in so many has a frame
        self._spool, self._budget = spool, budget
        self._rows = np.zeros(_MOST_FRAMES + 1, _ROW)
        self._count = self._sweeps = self._bytes = 0

    def add(self, answer: Answer, instant: Instant) -> None:
        if self._sweeps % self.stride == 0:
            data = pack_frame(answer, _FINE_CELL if self.stride == 1 else _COARSE_CELL)
            start = (self._spool.tell(), len(data), instant.time, *instant.place, instant.part)
            self._rows[self._count] = (*start, 0, 0, 0, 0)
            self._spool.write(data)
            self._count, self._bytes = self._count + 1, self._bytes + len(data)
        self._sweeps += 1
        row = self._rows[self._count - 1]
        row["sweeps"] += 1
        row["failed"] += not answer.ok
        row["levels"] += [sum(d.level == level for d in answer.detections) for level in _LEVELS]
        row["sigma"] += sum((d.sigma[0] ** 2 + d.sigma[1] ** 2) ** 0.5 for d in answer.detections)
        while self._count > 1 and (self._bytes > self._budget or self._count > _MOST_FRAMES):
            self._halve()

    def index(self) -> dict[str, list]:
        rows = self._rows[: self._count]
        return {name: rows[name].round(2).tolist() for name in ("time", "x", "y", "part", *_SUMS)}

    def frames(self) -> Iterator[bytes]:
        for row in self._rows[: self._count]:
            self._spool.seek(row["offset"])
            yield self._spool.read(row["bytes"])

    def _halve(self) -> None:
        kept, dropped = self._rows[: self._count : 2].copy(), self._rows[1 : self._count : 2]
        for name in _SUMS:
            kept[name][: len(dropped)] += dropped[name]
        self._rows[: len(kept)] = kept
        self._count, self._bytes = len(kept), int(kept["bytes"].sum())
        self.stride *= 2
