"""One sweep's boxes, improved by what their tracks saw before and after it."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

import numpy as np

from umpcd_ros.geometry.boxes import turn, wrap_yaw
from umpcd_ros.labelling.logbook import UNTRACKED, Rows
from umpcd_ros.records import Floats

_HINDSIGHT = 300  # sweeps either way that speak for a hull's size and class
_WINDOW = 0.55  # seconds either way over which a boat is taken to hold its course


@dataclass(frozen=True)
class Draft:
    box: Floats  # x, y, z, length, width, height, yaw, in the sweep's level axes
    label: int
    track: int
    seen: bool  # False where it fills a gap in its track


def steady(sweeps: Rows, sightings: Rows, index: int) -> list[Draft]:
    first, last = _span(sightings, index - _HINDSIGHT, index + _HINDSIGHT)
    rows = sightings[first:last]
    rows = rows[sweeps["stretch"][rows["sweep"]] == sweeps["stretch"][index]]
    times = sweeps["time"][rows["sweep"]] - sweeps["time"][index]
    near = (np.abs(times) <= _WINDOW) | (rows["sweep"] == index)
    drafts = []
    for track in np.unique(rows["track"][near & (rows["track"] != UNTRACKED)]):
        own = rows["track"] == track
        before, after = rows["sweep"][own & near][[0, -1]]
        if before <= index <= after:
            drafts.append(_tracked(sweeps, index, rows[own], rows[own & near], times[own & near]))
    others = rows[near & (rows["sweep"] != index)]
    for row in rows[(rows["sweep"] == index) & (rows["track"] == UNTRACKED)]:
        if not _is_flicker(sweeps, index, row, others):
            drafts.append(Draft(row["box"], int(row["probabilities"].argmax()), UNTRACKED, True))
    return drafts


def _span(sightings: Rows, first: int, last: int) -> tuple[int, int]:
    """By bisection in place: NumPy would first copy the whole column from the disk."""
    return bisect_left(sightings["sweep"], first), bisect_right(sightings["sweep"], last)


def _tracked(sweeps: Rows, index: int, life: Rows, near: Rows, times: Floats) -> Draft:
    size = np.average(life["box"][:, 3:6], axis=0, weights=_weights(life["sigma"][:, 3:6]))
    boxes = _as_seen_from(sweeps, index, near, _resized(near["box"], size))
    sigmas, seen = near["sigma"], near["sweep"] == index
    if seen.any() and not sweeps["over_ground"][index]:
        # The own boat's yawing is in the other sweeps' boxes, so they cannot place this one.
        boxes, sigmas, times = boxes[seen], sigmas[seen], times[seen]
    weights = _weights(np.hypot(sigmas[:, 0], sigmas[:, 1]))
    centre = np.average(boxes[:, :3], axis=0, weights=weights)
    if times[0] < 0 < times[-1]:
        centre[:2] = np.polyfit(times, boxes[:, :2], 1, w=np.sqrt(weights))[1]
    elif seen.any():
        centre = boxes[np.abs(times).argmin(), :3]
    yaw = np.angle(np.sum(_weights(sigmas[:, 6]) * np.exp(2j * boxes[:, 6]))) / 2
    label = int(life["probabilities"].sum(axis=0).argmax())
    return Draft(np.array([*centre, *size, yaw]), label, int(life["track"][0]), bool(seen.any()))


def _weights(sigmas: Floats) -> Floats:
    return 1 / (sigmas**2 + 1e-4)


def _resized(boxes: Floats, size: Floats) -> Floats:
    """The faces towards the sensor were measured, and stay; so does the waterline."""
    away = turn(boxes[:, :2], -boxes[:, 6])
    hidden = np.sign(away) * (np.abs(away) > boxes[:, 3:5] / 2)
    growth = (size - boxes[:, 3:6]) / 2
    resized = boxes.copy()
    resized[:, :2] += turn(hidden * growth[:, :2], boxes[:, 6])
    resized[:, 2] += growth[:, 2]
    resized[:, 3:6] = size
    return resized


def _as_seen_from(sweeps: Rows, index: int, rows: Rows, boxes: Floats) -> Floats:
    poses = np.linalg.inv(sweeps["pose"][index]) @ sweeps["pose"][rows["sweep"]]
    moved = boxes.copy()
    moved[:, :3] = np.einsum("nij,nj->ni", poses[:, :3, :3], boxes[:, :3]) + poses[:, :3, 3]
    moved[:, 6] = wrap_yaw(boxes[:, 6] + np.arctan2(poses[:, 1, 0], poses[:, 0, 0]))
    return moved


def _is_flicker(sweeps: Rows, index: int, row: np.void, others: Rows) -> bool:
    """Seen in this sweep alone. Where little is tracked, the sweeps may not be a sequence."""
    if 2 * np.count_nonzero(others["track"] != UNTRACKED) <= len(others):
        return False
    centres = _as_seen_from(sweeps, index, others, others["box"])[:, :2]
    return bool(np.linalg.norm(centres - row["box"][:2], axis=1).min() > 2 + row["box"][3] / 4)
