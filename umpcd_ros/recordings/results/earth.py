"""From a sweep's frame to longitude and latitude, by a GNSS fix and a heading."""

import math
from collections import defaultdict, deque
from typing import Any

import numpy as np

from umpcd_ros.events import SECOND, Answer, Transform
from umpcd_ros.recordings.recording import Fix, Heading, Part, Reading
from umpcd_ros.records import Floats
from umpcd_ros.settings import Settings
from umpcd_ros.sweeps.history import MissingPose, PoseHistory, Query
from umpcd_ros.sweeps.navigator import Navigator
from umpcd_ros.sweeps.tf_tree import frame_name

_OLDEST_FIX = 2.5 * SECOND
_EQUATOR, _ECCENTRICITY_SQUARED = 6378137.0, 6.69437999014e-3  # WGS 84


class Earth:
    def __init__(self, part: Part) -> None:
        self._part = part
        self._navigator = Navigator(Settings())
        self._fixes: dict[str, deque[Fix]] = defaultdict(lambda: deque(maxlen=12))
        self._headings: dict[str, tuple[str, PoseHistory]] = {}  # by topic: its frame and its past

    def feed(self, reading: Reading) -> None:
        if isinstance(reading, Transform):
            self._navigator.feed(reading)
        elif isinstance(reading, Fix):
            valid = abs(reading.latitude) <= 90 and abs(reading.longitude) <= 360
            if valid and (reading.latitude or reading.longitude):
                self._fixes[reading.topic].append(reading)
        elif isinstance(reading, Heading):
            attitude, fresh = reading.attitude, PoseHistory(reading.topic)
            if attitude.orientation and 0.9 < math.hypot(*attitude.orientation) < 1.1:
                frame = frame_name(attitude.frame_id)
                _, past = self._headings.setdefault(reading.topic, (frame, fresh))
                past.add(attitude.stamp, attitude.arrival, (0, 0, 0, *attitude.orientation))

    def locate(self, answer: Answer, places: Floats) -> tuple[Floats, Floats]:
        """Longitudes and latitudes (N, 2) of places (N, 3) in the tracks' frame, and that
        frame's rotation in east, north, up. Raises `MissingPose`."""
        query = Query(answer.stamp, answer.arrival)
        fix, antenna = self._antenna(answer)
        topic = next(filter(self._headings.__contains__, self._part.heading_topics), None)
        if topic is None:
            raise MissingPose("no orientation in east, north, up; name one with --heading-topic")
        compass, past = self._headings[topic]
        tree = self._navigator.tree
        pose = tree.poses(frame_name(answer.frame_id), compass, query)[0]
        if tree.links(frame_name(fix.frame_id), compass):
            pose = pose.copy()
            pose[:3, 3] -= tree.poses(frame_name(fix.frame_id), compass, query)[0, :3, 3]
        pose = past.poses(query)[0] @ pose @ np.linalg.inv(answer.pose)
        east_north = places @ pose[:2, :3].T + pose[:2, 3]
        degrees = antenna + east_north / _metres_per_degree(fix.latitude)
        degrees[:, 0] = _wrapped(degrees[:, 0])
        return degrees, pose[:3, :3]

    def _antenna(self, answer: Answer) -> tuple[Fix, Floats]:
        """The latest fix, carried on to the sweep's time at the speed that earlier ones show."""
        fixes = next((self._fixes[t] for t in self._part.fix_topics if self._fixes[t]), None)
        time = answer.arrival or 0
        if answer.stamp is not None and abs(time - answer.stamp) < SECOND:
            time = answer.stamp
        if not fixes or time - fixes[-1].arrival > _OLDEST_FIX:
            raise MissingPose("no GNSS fix at the time of a sweep")
        last = fixes[-1]
        first = next(fix for fix in fixes if last.arrival - fix.arrival <= _OLDEST_FIX)
        moved = np.array(
            [_wrapped(last.longitude - first.longitude), last.latitude - first.latitude]
        )
        share = (time - last.arrival) / max(last.arrival - first.arrival, SECOND // 20)
        return last, np.array([last.longitude, last.latitude]) + share * moved


def _wrapped(longitude: Any) -> Any:
    return (longitude + 180) % 360 - 180


def _metres_per_degree(latitude: float) -> Floats:
    """Eastward and northward."""
    angle = math.radians(latitude)
    squeeze = 1 - _ECCENTRICITY_SQUARED * math.sin(angle) ** 2
    across = _EQUATOR / math.sqrt(squeeze)
    return np.radians([across * math.cos(angle), across * (1 - _ECCENTRICITY_SQUARED) / squeeze])
