"""The running plot: one clock and one series of ids, and a tracker for each reference."""

from dataclasses import replace
from itertools import count

import numpy as np

from umpcd_ros.events import Answer, Origin
from umpcd_ros.records import Detection
from umpcd_ros.settings import Settings
from umpcd_ros.sweeps.cadence import seconds_between
from umpcd_ros.sweeps.navigator import Reference
from umpcd_ros.sweeps.rigid import IDENTITY, move_tracks
from umpcd_ros.sweeps.scene import Scene
from umpcd_ros.tracking.sightings import Sightings
from umpcd_ros.tracking.tracker import Tracker


class Plot:
    """While odometry is out, tracks over the ground coast and relative ones stand in for them."""

    def __init__(self) -> None:
        self._ids = count(1)
        self._trackers: dict[Reference, Tracker] = {}
        self._last: Origin | None = None
        self._time = 0.0

    def clear(self) -> None:
        """Drop every track. Their ids are never used again."""
        self._trackers.clear()
        self._last, self._time = None, 0.0

    def with_tracks(
        self, answer: Answer, scene: Scene, detections: tuple[Detection, ...], settings: Settings
    ) -> Answer:
        """`detections` are in the scene's axes."""
        self._advance(scene.origin, settings)
        reference, boat = scene.motion.reference, scene.motion.poses[0]
        if reference not in self._trackers:
            steady = reference.over_ground or reference.steadied
            self._trackers[reference] = Tracker(self._ids, steady)
        sightings = Sightings.of(detections, scene.pose, scene.delays(detections))
        tracks = self._trackers[reference].step(
            self._time, detections, sightings, boat[:2, 3], settings.coast_time
        )
        to_frame = np.linalg.inv(boat) if reference.steadied else IDENTITY
        return replace(
            answer,
            tracks=move_tracks(tracks, to_frame),
            track_frame_id=reference.frame,
            over_ground=reference.over_ground,
            pose=to_frame @ scene.pose @ answer.levelling,
            boat_pose=to_frame @ boat,
        )

    def _advance(self, origin: Origin, settings: Settings) -> None:
        gap = seconds_between(self._last, origin)
        if gap is None or gap > 0:  # a sensor that lags another must not turn the clock back
            self._last = origin
            self._time += settings.sweep_period if gap is None else gap
        self._trackers = {
            reference: tracker
            for reference, tracker in self._trackers.items()
            if self._time - tracker.time <= settings.coast_time
        }
