"""Gathers the node's messages about each sweep."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from tools.rig import CLOUD, Rig
from umpcd_ros.messages.markers import envelope_sizes
from umpcd_ros.messages.objects import LEVELS
from umpcd_ros.records import Floats, Level
from umpcd_ros.settings import USUAL_TOPICS
from umpcd_ros.sweeps.decode import decode_cloud
from umpcd_ros.sweeps.navigation import nanoseconds

_PARTS = ("detections", "uncertainty", "tracks", "obstacles")
_MOST_KEPT = 300  # sweeps in the picture
_SQUARE = np.array([[1, 1, 0], [1, -1, 0], [-1, -1, 0], [-1, 1, 0]]) / 2


@dataclass(frozen=True)
class Box:
    label: str
    score: float
    level: Level
    outline: Floats  # (4, 2)
    envelope: Floats  # (4, 2)


@dataclass(frozen=True)
class Reply:
    """One sweep's answer, seen from above in the frame of its detections."""

    stamp: int
    cloud: Floats  # (N, 2): every return
    obstacles: Floats  # (M, 2)
    boxes: list[Box]
    tracks: list[tuple[Floats, Floats]]  # position and velocity


class Replies:
    def __init__(self, rig: Rig, show: Callable[[int, Reply], None]) -> None:
        self.sent = self.answered = 0
        self.kept: list[Reply] = []
        self._show = show
        self._waiting: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        for name in _PARTS:
            rig.watch(name, partial(self._receive, name))
        for topic in USUAL_TOPICS:
            rig.subscribe(CLOUD, topic, partial(self._receive, "cloud"))

    def _receive(self, name: str, message: Any) -> None:
        self.sent += name == "cloud"
        stamp = nanoseconds(message.header.stamp)
        self._waiting[stamp][name] = message
        if len(self._waiting[stamp]) > len(_PARTS):
            reply = _reply(stamp, **self._waiting.pop(stamp))
            self.answered += 1
            self._show(self.answered, reply)
            if len(self.kept) < _MOST_KEPT:
                self.kept.append(reply)
        elif len(self._waiting) > 50:
            del self._waiting[next(iter(self._waiting))]  # the node dropped it


def _reply(
    stamp: int, cloud: Any, detections: Any, uncertainty: Any, tracks: Any, obstacles: Any
) -> Reply:
    boxes = list(map(_box, detections.detections, uncertainty.uncertainties))
    back = _rotation(tracks.detection_frame).inv()
    origin = _xyz(tracks.detection_frame.position)
    moving = [
        (back.apply(_xyz(each.pose.position) - origin)[:2], back.apply(_xyz(each.velocity))[:2])
        for each in tracks.tracks
    ]
    return Reply(stamp, _plan(cloud), _plan(obstacles), boxes, moving)


def _box(detection: Any, doubt: Any) -> Box:
    pose, size = detection.bbox.center, _xyz(detection.bbox.size)
    grown = envelope_sizes(size[None], np.array([doubt.sigma]))[0]
    outline, envelope = (
        (_rotation(pose).apply(_SQUARE * each) + _xyz(pose.position))[:, :2]
        for each in (size, grown)
    )
    guess = detection.results[0].hypothesis
    return Box(guess.class_id, guess.score, LEVELS[doubt.level], outline, envelope)


def _plan(cloud: Any) -> Floats:
    return decode_cloud(cloud).points[:, :2].copy()


def _xyz(value: Any) -> Floats:
    return np.array([value.x, value.y, value.z])


def _rotation(pose: Any) -> Rotation:
    return Rotation.from_quat([*_xyz(pose.orientation), pose.orientation.w])
