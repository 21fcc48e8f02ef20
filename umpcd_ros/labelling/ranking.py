"""Which sweeps teach most: those the model doubts, and that are unlike those already chosen."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from umpcd_ros.records import Detection, Floats

_BEARINGS, _RANGES, _HEIGHTS = 8, 6, 4
LOOKS = _RANGES * (_BEARINGS + _HEIGHTS)

_SAMPLE = 4000  # points
_BOX_DOUBT = {"low": 0.0, "moderate": 0.5, "high": 1.0}


def doubt(detections: Sequence[Detection], missed: int = 0) -> float:
    """Doubt about being there, the box and the class, with one for each track that was missed.

    Divided by the root of their number: a crowded sweep teaches more, but takes longer to correct.
    """
    total = sum(4 * d.score * (1 - d.score) + _BOX_DOUBT[d.level] + d.mi for d in detections)
    return (total + missed) / math.sqrt(max(len(detections) + missed, 1))


def looks(points: Floats) -> Floats:
    """(LOOKS,): how a level cloud's returns are spread over range and bearing, and over height."""
    step = len(points) // _SAMPLE + 1
    x, y, z = points[::step, :3].T
    ring = np.clip(np.log2(np.hypot(x, y) / 3 + 1), 0, _RANGES - 1).astype(int)
    sector = ((np.arctan2(y, x) / math.tau + 0.5) * _BEARINGS).astype(int) % _BEARINGS
    layer = _BEARINGS + np.clip(z / 2 + 1.5, 0, _HEIGHTS - 1).astype(int)
    bins = np.concatenate([sector, layer]) * _RANGES + np.tile(ring, 2)
    return np.log1p(np.bincount(bins, minlength=LOOKS) * step / 20)


def rank(
    doubts: Floats, disagreements: Floats, scenes: Floats, count: int
) -> list[tuple[int, float, float]]:
    """The rows to label, best first, each with its uncertainty and novelty from 0 to 1.

    The heads' disagreement over the whole scene speaks for the boats that were not detected.
    """
    uncertainty = (2 * rankdata(doubts) + rankdata(disagreements)) / (3 * len(doubts))
    # Beyond the usual distance between two sweeps, being stranger still earns nothing.
    usual = math.sqrt(2 * scenes.var(axis=0).sum()) + 1e-6
    novelty = np.ones(len(doubts))
    chosen = []
    for _ in range(min(count, len(doubts))):
        row = int(np.argmax(uncertainty * novelty))
        chosen.append((row, float(uncertainty[row]), float(novelty[row])))
        novelty = np.minimum(novelty, np.linalg.norm(scenes - scenes[row], axis=1) / usual)
        novelty[row] = -1
    return chosen
