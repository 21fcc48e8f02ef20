"""Which detection continues which track."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from umpcd_ros.geometry.boxes import turn
from umpcd_ros.records import Floats, Integers, Mask
from umpcd_ros.tracking.sightings import Sightings

HITS_TO_CONFIRM = 3

_GATE = 13.8  # chi-squared with 2 degrees of freedom, passed once in a thousand
# A box can land on either half of a hull, whatever its sigma says; a buoy swings.
_SLIDE = 0.12  # of a hull's length and width, one sigma
_LEAST_SLIDE = 0.25  # metres
_NEVER = 1e6


def associate(
    boxes: Floats, covariances: Floats, hits: Integers, sightings: Sightings
) -> tuple[Integers, Integers]:
    """Rows of tracks (T, 7), whose centres have covariances (T, 2, 2), and their sightings' rows.

    Confirmed tracks choose first, so that a newcomer cannot take over an old track's boat.
    """
    seen = sightings.boxes
    theirs = _ellipses(sightings.sigmas[:, :2] ** 2 + (_SLIDE * seen[:, 3:5]) ** 2, seen[:, 6])
    ours = _ellipses(_LEAST_SLIDE**2 + (_SLIDE * boxes[:, 3:5]) ** 2, boxes[:, 6])
    ours += covariances[:, [0, 0, 1], [0, 1, 1]].T
    xx, xy, yy = ours[:, :, None] + theirs[:, None]
    x, y = seen.T[:2, None] - boxes.T[:2, :, None]
    area = xx * yy - xy**2
    distance = (yy * x**2 - 2 * xy * x * y + xx * y**2) / area
    unlike = np.log((seen[:, 3:5].max(axis=1) + 1) / (boxes[:, 3:5].max(axis=1)[:, None] + 1)) ** 2
    standing = np.log(np.minimum(hits, 100))[:, None]
    costs = np.where(distance < _GATE, distance + np.log(area) + 4 * unlike - standing, _NEVER)

    confirmed = hits >= HITS_TO_CONFIRM
    pairs = []
    for group in (np.flatnonzero(confirmed), np.flatnonzero(~confirmed)):
        rows, columns = _cheapest(costs[group])
        pairs.append((group[rows], columns))
        costs[:, columns] = _NEVER
    tracks, taken = np.hstack(pairs)
    return tracks, taken


def same_hull(boxes: Floats, others: Floats) -> Mask:
    """Which of `boxes` have their centre over one of `others`, and are no kayak beside a ship."""
    offsets = turn(boxes[:, None, :2] - others[:, :2], -others[:, 6])
    over = np.all(np.abs(offsets) < others[:, 3:5] / 2, axis=2)
    return np.any(over & (boxes[:, None, 3] > others[:, 3] / 4), axis=1)


def _cheapest(costs: Floats) -> tuple[Integers, Integers]:
    # Going without costs little more than a poor match. If it cost `_NEVER`, a whole row of
    # moored boats would shift by one berth to give every track a detection.
    ceiling = 2 * _GATE
    rows, columns = linear_sum_assignment(np.minimum(costs, ceiling))
    real = costs[rows, columns] < ceiling
    return rows[real], columns[real]


def _ellipses(variances: Floats, yaws: Floats) -> Floats:
    """xx, xy and yy (3, N) of variances along and across."""
    cos, sin = np.cos(yaws), np.sin(yaws)
    along, across = variances.T
    excess = along - across
    return np.array([across + excess * cos**2, excess * cos * sin, across + excess * sin**2])
