"""Which detection belongs to which labelled object."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from umpcd_ros.datasets.labels import NOT_BOATS
from umpcd_ros.evaluation.columns import Predictions, Truths, joined
from umpcd_ros.evaluation.metrics import precisions
from umpcd_ros.geometry.boxes import bev_iou, iou_3d, turn
from umpcd_ros.records import Floats, Integers, Mask
from umpcd_ros.uncertainty.measures import BUOY, aligned

Overlap = Literal["bev", "3d"]
REAL_IOU = 0.3
WELL_PLACED_IOU = 0.5
BUOY_REACH = 1.0  # metres


@dataclass(frozen=True)
class Pairs:
    """Each detection and labelled object of one sweep that touch."""

    predictions: Integers
    truths: Integers
    bev: Floats
    volume: Floats
    at_buoy: Mask


class Comparison:
    def __init__(self, predictions: Predictions, truths: Truths, classes: Sequence[str]) -> None:
        self.predictions, self.truths, self.classes = predictions, truths, tuple(classes)
        is_boat = np.array([name not in NOT_BOATS for name in classes], dtype=bool)
        self.true_boats, self.said_boats = is_boat[truths.labels], is_boat[predictions.labels]
        self.buoys = np.array([name == BUOY for name in classes], dtype=bool)[truths.labels]
        self.pairs = _pairs(predictions, truths, self.buoys)

    def match(
        self,
        said: Mask,
        there: Mask,
        iou: float = REAL_IOU,
        overlap: Overlap = "bev",
        scores: Floats | None = None,
        wanted: Mask | None = None,
    ) -> Integers:
        """For each of `said`, best score first, the free one of `there` it overlaps most, or -1.

        The `wanted` objects are served first. A buoy is matched by distance, whatever the IoU.
        """
        pairs = self.pairs
        scores = self.predictions.scores if scores is None else scores
        wanted = self.truths.counted if wanted is None else wanted
        shared = pairs.bev if overlap == "bev" else pairs.volume
        close = np.where(self.buoys[pairs.truths], pairs.at_buoy, shared >= iou)
        rows = np.flatnonzero(close & said[pairs.predictions] & there[pairs.truths])
        mine, theirs = pairs.predictions[rows], pairs.truths[rows]
        order = np.lexsort((-shared[rows], ~wanted[theirs], mine, -scores[mine]))
        matches, taken = np.full(len(said), -1), set()
        for prediction, truth in zip(mine[order].tolist(), theirs[order].tolist(), strict=True):
            if truth not in taken and matches[prediction] < 0:
                matches[prediction] = truth
                taken.add(truth)
        return matches

    def judge(self, matches: Integers, wanted: Mask, blamed: Mask) -> tuple[Mask, Mask]:
        """Hits and false detections. One on an object that is not `wanted` is neither."""
        hits = np.append(wanted & self.truths.counted, False)[matches]
        return hits, (matches < 0) & blamed & self.predictions.counted

    def real(self) -> tuple[Integers, Mask]:
        """Matches as `score` defines them, and which detections can be judged by them."""
        everything = np.ones(len(self.said_boats), dtype=bool)
        matches = self.match(everything, np.ones(len(self.buoys), dtype=bool))
        hits, false = self.judge(matches, self.truths.counted, everything)
        return matches, (hits | false) & self.predictions.counted

    def overlaps(self, matches: Integers) -> Floats:
        """Each detection's bird's-eye IoU with its match; 0 without one."""
        ious = np.zeros(len(matches))
        own = matches[self.pairs.predictions] == self.pairs.truths
        ious[self.pairs.predictions[own]] = self.pairs.bev[own]
        return ious

    def nearest(self) -> Integers:
        """The object that each detection overlaps most, taken or not; -1 without one."""
        nearest = np.full(len(self.said_boats), -1)
        order = np.lexsort((-self.pairs.bev, self.pairs.predictions))
        rows, first = np.unique(self.pairs.predictions[order], return_index=True)
        nearest[rows] = self.pairs.truths[order[first]]
        return nearest

    def residuals(self, rows: Mask, matches: Integers) -> Floats:
        """Truth less detection, in the axes of `sigma`. A buoy has no yaw to be wrong about."""
        boxes = self.predictions.boxes[rows]
        residuals = aligned(self.truths.boxes[matches[rows]], boxes)[0] - boxes
        residuals[:, :2] = turn(residuals[:, :2], -boxes[:, 6])
        residuals[self.buoys[matches[rows]], 6] = np.nan
        return residuals


@dataclass(frozen=True)
class Contest:
    """Some of the detections against some of the objects."""

    comparison: Comparison
    said: Mask
    scores: Floats
    there: Mask  # what they may match
    wanted: Mask  # what they must find
    blamed: Mask  # which are false if they match nothing

    @property
    def count(self) -> int:
        return int((self.there & self.wanted).sum())

    def narrowed(self, blamed: Mask | bool, wanted: Mask | bool) -> "Contest":
        parts = (self.comparison, self.said, self.scores, self.there)
        return Contest(*parts, self.wanted & wanted, self.blamed & blamed)

    def outcome(self, iou: float, overlap: Overlap = "bev") -> tuple[Integers, Mask, Mask]:
        """Matches, hits and false detections."""
        matches = self.comparison.match(
            self.said, self.there, iou, overlap, self.scores, self.wanted
        )
        return matches, *self.comparison.judge(matches, self.wanted, self.blamed & self.said)

    def precisions(self, iou: float, overlap: Overlap = "bev") -> Floats:
        _, hits, false = self.outcome(iou, overlap)
        return precisions(self.scores[hits | false], hits[hits | false], self.count)


def boat_contest(comparison: Comparison, min_score: float = 0.0) -> Contest:
    """Class-agnostic: any boat detection against any boat."""
    scores = comparison.predictions.scores
    said = comparison.said_boats & (scores >= min_score)
    return Contest(comparison, said, scores, comparison.true_boats, comparison.truths.counted, said)


def class_contest(comparison: Comparison, kind: int) -> Contest:
    predictions, truths = comparison.predictions, comparison.truths
    said, scores = predictions.labels == kind, predictions.probabilities[:, kind]
    return Contest(comparison, said, scores, truths.labels == kind, truths.counted, said)


def _pairs(predictions: Predictions, truths: Truths, buoys: Mask) -> Pairs:
    parts = [Pairs(np.empty(0, int), np.empty(0, int), np.empty(0), np.empty(0), np.empty(0, bool))]
    for frame in np.intersect1d(predictions.frames, truths.frames):
        mine = slice(*np.searchsorted(predictions.frames, [frame, frame + 1]))
        theirs = slice(*np.searchsorted(truths.frames, [frame, frame + 1]))
        said, there = predictions.boxes[mine], truths.boxes[theirs]
        bev, volume = bev_iou(said, there), iou_3d(said, there)
        apart = np.linalg.norm(said[:, None, :2] - there[:, :2], axis=-1)
        at_buoy = buoys[theirs] & (apart <= BUOY_REACH)
        touch = np.nonzero((bev > 0) | at_buoy)
        rows = (touch[0] + mine.start, touch[1] + theirs.start)
        parts.append(Pairs(*rows, bev[touch], volume[touch], at_buoy[touch]))
    return joined(parts)
