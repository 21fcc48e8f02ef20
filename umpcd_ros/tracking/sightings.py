"""Detections as the filter's measurements, with the errors of a partly seen hull."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from umpcd_ros.geometry.boxes import turn
from umpcd_ros.records import Detection, Floats, Integers
from umpcd_ros.uncertainty.measures import aligned

_LEAST_SIGMA = 0.02
_MOST_EXPLAINED = 0.3  # of a centre's variance, by the errors of size and yaw
_SWAPPED = [1, 0, 2, 4, 3, 5, 6]


@dataclass(frozen=True)
class Sightings:
    """K boxes in the space that is tracked in."""

    boxes: Floats  # (K, 7): x, y, z, length, width, height, yaw
    sigmas: Floats  # (K, 7): along, across, up, length, width, height, yaw
    delays: Floats  # (K,): seconds after the stamp at which each was seen
    sensor: Floats  # (2,): where they were seen from

    @classmethod
    def of(cls, detections: Sequence[Detection], pose: Floats, delays: Floats) -> "Sightings":
        """`pose` is upright: that of the detections' frame, whose origin is the sensor."""
        table = np.array([(*d.center, *d.size, d.yaw, *d.sigma) for d in detections], float)
        boxes, sigmas = np.hsplit(table.reshape(-1, 14), 2)
        boxes[:, :3] = boxes[:, :3] @ pose[:3, :3].T + pose[:3, 3]
        boxes[:, 6] += np.arctan2(pose[1, 0], pose[0, 0])
        return cls(boxes, np.maximum(sigmas, _LEAST_SIGMA), delays, pose[:2, 3])

    def take(self, rows: Integers) -> "Sightings":
        return Sightings(self.boxes[rows], self.sigmas[rows], self.delays[rows], self.sensor)

    def written_like(self, boxes: Floats) -> "Sightings":
        """The same boxes, with the length and yaw that are nearest to those of `boxes`."""
        ours, turned = aligned(self.boxes, boxes)
        sigmas = np.where(turned[:, None], self.sigmas[:, _SWAPPED], self.sigmas)
        return Sightings(ours, sigmas, self.delays, self.sensor)

    def error_factors(self) -> Floats:
        """G (K, 7, 7), such that a box's error is G times seven independent unit errors.

        The part of a hull nearest the sensor is seen and the rest is inferred, so a box that is
        too long, too wide or askew has its centre off to match. That correlation lets the filter
        follow the near end while the guess at the far end comes and goes. Each axis keeps the
        detection's own variance.
        """
        boxes, sigmas = self.boxes, self.sigmas
        sizes, yaws = np.maximum(boxes[:, 3:5], 0.1), boxes[:, 6]
        lever = np.clip(turn(boxes[:, :2] - self.sensor, -yaws), -sizes / 2, sizes / 2)
        factors = sigmas[:, None] * np.eye(7)
        factors[:, [0, 1], [3, 4]] = lever / sizes * sigmas[:, 3:5]
        factors[:, :2, 6] = lever[:, ::-1] * [-1, 1] * sigmas[:, 6:]

        variances = sigmas[:, :2] ** 2
        explained = (factors[:, :2, 3:] ** 2).sum(axis=2)
        share = np.minimum(_MOST_EXPLAINED * variances / (explained + 1e-12), 1)
        factors[:, :2, 3:] *= np.sqrt(share)[..., None]
        factors[:, [0, 1], [0, 1]] = np.sqrt(variances - share * explained)
        factors[:, :2] = turn(factors[:, :2].swapaxes(1, 2), yaws[:, None]).swapaxes(1, 2)
        return factors
