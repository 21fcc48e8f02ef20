"""The life of tracks: started, confirmed, coasted and dropped."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from umpcd_ros.events import Track
from umpcd_ros.records import Detection, Floats, Integers
from umpcd_ros.tracking.approach import OwnCourse, closest_approach
from umpcd_ros.tracking.association import HITS_TO_CONFIRM, associate, same_hull
from umpcd_ros.tracking.kalman import BOX, Filters
from umpcd_ros.tracking.sightings import Sightings

_MISSES_TO_FORGET = 3  # in a row, before it is confirmed
_MISSES_TO_MERGE = 10
_COAST_PER_SECOND_SEEN = 4.0  # so that a flicker does not sail on as a ghost
# A fading count of the detections that a track's filter could not explain. Two in a row mean that
# the box has jumped; if moving it there does not end them, the velocity is wrong too.
_STRAIN_FADES, _STRAIN_TO_RESEAT, _STRAIN_TO_RESTART = 0.9, 1.8, 3.5
_MEMORY = 30  # sweeps over which score and class are averaged
_UNKNOWN_TURNING = 1e-4  # rad²/s³: the own boat's yaw acceleration, where nothing measures it
_MOTION = np.array([0, 1, 7, 8])


@dataclass
class _Life:
    born: float
    last_seen: float = 0.0
    id: str = ""  # given when it is confirmed
    detection_id: str | None = None
    hits: int = 0
    misses: int = 0
    strain: float = 0.0
    score: float = 0.0
    classes: dict[str, float] = field(default_factory=dict)

    def saw(self, detection: Detection, time: float) -> None:
        self.last_seen, self.detection_id = time, detection.id
        self.hits, self.misses = self.hits + 1, 0
        share = 1 / min(self.hits, _MEMORY)
        self.score += share * (detection.score - self.score)
        for name, value in detection.probabilities.items():
            self.classes[name] = (1 - share) * self.classes.get(name, 0.0) + share * value

    def is_over(self, time: float, coast_time: float) -> bool:
        if not self.id:
            return self.misses >= _MISSES_TO_FORGET or time - self.last_seen > coast_time
        earned = _COAST_PER_SECOND_SEEN * (self.last_seen - self.born)
        return time - self.last_seen > min(coast_time, earned)


class Tracker:
    """Follows objects in one space whose z is up. `steady`: its axes do not turn with the boat."""

    def __init__(self, ids: Iterator[int], steady: bool) -> None:
        self.time = -math.inf
        self._ids = ids
        self._steady = steady
        self._filters = Filters.none()
        self._lives: list[_Life] = []
        self._own = OwnCourse()

    def step(
        self,
        time: float,
        detections: Sequence[Detection],
        sightings: Sightings,
        own_position: Floats,
        coast_time: float,
    ) -> tuple[Track, ...]:
        """Take one sweep's detections, at `time` seconds, and give the confirmed tracks."""
        self._keep([not life.is_over(time, coast_time) for life in self._lives])
        taken = np.empty(0, int)
        if self._lives:
            self._filters.predict(time - self.time, None if self._steady else self._unrest())
            taken = self._continue(time, detections, sightings)
        self.time = time
        self._start(detections, sightings, taken)
        return self._tracks(*self._own.advance(time, own_position))

    def _continue(
        self, time: float, detections: Sequence[Detection], sightings: Sightings
    ) -> Integers:
        """Update the tracks that were seen again, and give the rows of their detections."""
        means, covariances = self._filters.estimates()
        hits = np.array([life.hits for life in self._lives])
        rows, taken = associate(means[:, BOX], covariances[:, :2, :2], hits, sightings)
        for life in self._lives:
            life.detection_id, life.misses = None, life.misses + 1
        if not len(rows):
            return taken
        seen = [self._lives[row] for row in rows]
        matched = sightings.take(taken).written_like(means[rows, BOX])
        reseat = np.array([life.strain > _STRAIN_TO_RESEAT for life in seen])
        surprising = self._filters.update(rows, matched, reseat)
        for life, column, surprise in zip(seen, taken.tolist(), surprising, strict=True):
            life.saw(detections[column], time)
            life.strain = _STRAIN_FADES * life.strain + surprise
            if not life.id and life.hits >= HITS_TO_CONFIRM:
                life.id = str(next(self._ids))
        if len(lost := np.flatnonzero([life.strain > _STRAIN_TO_RESTART for life in seen])):
            self._filters.restart(rows[lost], matched.take(lost))
            for index in lost.tolist():
                seen[index].strain = 0.0
        starved = np.array([life.misses >= _MISSES_TO_MERGE for life in self._lives])
        if starved.any():  # two tracks on one hull leave one of them without detections
            self._keep((~(starved & same_hull(means[:, BOX], matched.boxes))).tolist())
        return taken

    def _start(
        self, detections: Sequence[Detection], sightings: Sightings, taken: Integers
    ) -> None:
        if len(taken) == len(detections):
            return
        fresh = np.delete(np.arange(len(detections)), taken)
        # A second box on a hull that already has its track is a fragment of it.
        fresh = fresh[~same_hull(sightings.boxes[fresh], sightings.boxes[taken])]
        self._filters = self._filters.joined(Filters.started(sightings.take(fresh)))
        for row in fresh.tolist():
            self._lives.append(_Life(born=self.time))
            self._lives[-1].saw(detections[row], self.time)

    def _keep(self, kept: list[bool]) -> None:
        if not all(kept):
            self._filters = self._filters.take(np.array(kept))
            self._lives = [life for life, keep in zip(self._lives, kept, strict=True) if keep]

    def _unrest(self) -> Floats:
        """When the axes turn unnoticed, everything seems to swing round the own boat."""
        sideways = self._filters.states[:, 0, 1::-1] * [-1, 1]
        return _UNKNOWN_TURNING * sideways[:, :, None] * sideways[:, None]

    def _tracks(self, own: Floats, own_variance: float) -> tuple[Track, ...]:
        rows = [row for row, life in enumerate(self._lives) if life.id]
        if not rows:
            return ()
        means, covariances = (each[rows] for each in self._filters.estimates())
        relative = covariances[:, _MOTION[:, None], _MOTION] + np.diag([0, 0, 1, 1]) * own_variance
        approaches = closest_approach(means[:, _MOTION] - own, relative)
        sigmas = np.sqrt(covariances[:, [3, 4, 5], [3, 4, 5]])
        columns = (means, covariances[:, :3, :3], covariances[:, 7:9, 7:9], sigmas, approaches)
        figures = zip(rows, *(column.tolist() for column in columns), strict=True)
        return tuple(_track(self._lives[row], self.time, *rest) for row, *rest in figures)


def _track(
    life: _Life,
    time: float,
    state: list[float],
    covariance: list[list[float]],
    velocity_covariance: list[list[float]],
    size_sigma: list[float],
    approach: list[float],
) -> Track:
    x, y, z, length, width, height, yaw, vx, vy = state[:9]
    length_sigma, width_sigma, height_sigma = size_sigma
    if width > length:
        length, width, length_sigma, width_sigma = width, length, width_sigma, length_sigma
        yaw += math.pi / 2
    yaw = (yaw + math.pi / 2) % math.pi - math.pi / 2
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = covariance
    (uu, uv), (_, vv) = velocity_covariance
    cpa, tcpa, cpa_sigma, tcpa_sigma = approach
    return Track(
        id=life.id,
        label=max(life.classes, key=life.classes.__getitem__),
        score=life.score,
        detection_id=life.detection_id,
        center=(x, y, z),
        size=(max(length, 0.1), max(width, 0.1), max(height, 0.1)),
        yaw=yaw,
        orientation=(0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)),
        velocity=(vx, vy),
        covariance=((xx, xy, xz), (xy, yy, yz), (xz, yz, zz)),
        velocity_covariance=((uu, uv), (uv, vv)),
        size_sigma=(length_sigma, width_sigma, height_sigma),
        cpa=cpa,
        tcpa=tcpa,
        cpa_sigma=cpa_sigma,
        tcpa_sigma=tcpa_sigma,
        age=time - life.born,
        unseen=time - life.last_seen,
    )
