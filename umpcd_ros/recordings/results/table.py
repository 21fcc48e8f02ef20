"""CSV: a row for each detection, and one for each sweep that has none."""

import csv
from typing import Any, TextIO

from umpcd_ros.events import RECORD_FORMAT, SECOND, Answer
from umpcd_ros.recordings.replay import Sink

_SWEEP = ("format", "source", "stamp", "frame_id", "status", "points")
_BOX = ("x", "y", "z", "length", "width", "height", "yaw")
_SIGMA = tuple(f"sigma_{name}" for name in ("along", "across", "up", *_BOX[3:]))
_MEASURES = ("se", "ae", "mi", "etv", "atv", "level")
_DETECTION = ("id", "label", "score", *_BOX, *_SIGMA, *_MEASURES)
_TRACK = ("track_id", "track_frame_id", "vx", "vy", "cpa", "tcpa")


def cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return round(value, 6) if isinstance(value, float) else value


class Table(Sink):
    def __init__(self, stream: TextIO, tracks: bool) -> None:
        self._stream = stream
        self._columns = _SWEEP + _DETECTION + (_TRACK if tracks else ())
        self._writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
        self._writer.writerow(self._columns)

    def answer(self, answer: Answer) -> None:
        stamp = None if answer.stamp is None else answer.stamp / SECOND
        sweep = [RECORD_FORMAT, answer.source, stamp, answer.frame_id, answer.status]
        tracks = {track.detection_id: track for track in answer.tracks or ()}
        rows: list[list[Any]] = []
        for each in answer.detections:
            row = [each.id, each.label, each.score, *each.center, *each.size, each.yaw, *each.sigma]
            row += [getattr(each, name) for name in _MEASURES]
            if track := tracks.get(each.id):
                row += [track.id, answer.track_frame_id, *track.velocity, track.cpa, track.tcpa]
            rows.append(row)
        for row in rows or [[]]:
            cells = [cell(value) for value in (*sweep, len(answer.cloud), *row)]
            self._writer.writerow(cells + [None] * (len(self._columns) - len(cells)))
        self._stream.flush()
