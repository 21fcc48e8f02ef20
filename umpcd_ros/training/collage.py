"""Training crops for a dense grid: patches of many sweeps, packed onto one small sheet.

A sweep is 97% empty water, which costs a dense network as much as boats do. Returns keep their own
coordinates, so the network still knows from where each was seen; only their pillars move.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage, signal

from umpcd_ros.datasets.frame import Frame
from umpcd_ros.geometry.boxes import turn
from umpcd_ros.network.paper.architecture import PaperArchitecture
from umpcd_ros.network.paper.pillars import locate
from umpcd_ros.records import Floats, Integers, Mask

_TILE = 4  # pillars; patches are kept a tile apart
_OBJECTS_A_FRAME = 4
_ALWAYS_UP_TO = 16.0  # metres; a longer hull is drawn less often, as it takes the room of many
_ELSEWHERE = 0.8  # chance that a frame also gives a patch about any return, boat or not
_OWN_BOAT = 0.12  # and one about the sensor: the own boat is a hull that must not be boxed
_SURROUNDINGS = (1.5, 6.0)  # metres beyond the object


@dataclass(frozen=True)
class Sheet:
    """What one input of the network is shown, and what its head is to find."""

    columns: Floats  # (4, N), as seen
    spots: Integers  # (2, N): row and column on the sheet
    boxes: Floats  # (B, 7), moved as their returns' pillars were
    labels: Integers


def whole(frame: Frame, architecture: PaperArchitecture) -> Sheet:
    """A frame on the full grid."""
    columns = np.zeros((4, len(frame.points)), dtype=np.float32)
    columns[: frame.points.shape[1]] = frame.points.T
    spots = locate(torch.from_numpy(columns), architecture).numpy()
    seen = _owners_among(frame, slice(None))
    return Sheet(columns, spots, frame.boxes[seen], frame.labels[seen])


def collage(
    frames: Sequence[Frame], side: int, architecture: PaperArchitecture, random: np.random.Generator
) -> Sheet:
    """As many patches as fit on a sheet of `side` by `side` pillars."""
    patches = [patch for frame in frames for patch in _patches(frame, architecture, random)]
    taken = np.zeros((side // _TILE,) * 2, dtype=bool)
    sheets = []
    for patch in patches:
        tiles, corner = _tiles(patch, architecture)
        if max(tiles.shape) > len(taken):
            continue
        free = np.argwhere(signal.correlate(taken * 1.0, tiles * 1.0, "valid", "fft") < 0.5)
        if len(free):
            # Towards one end, so that the room left stays in one piece.
            row, column = spot = free[int(random.integers(min(len(free), 6)))]
            taken[row : row + tiles.shape[0], column : column + tiles.shape[1]] |= tiles
            sheets.append(_moved(patch, (spot - corner) * _TILE, side, architecture))
    if not sheets:  # none was drawn, or none fits: take a plain crop
        sheet = whole(frames[0], architecture)
        middle = sheet.spots[:, random.integers(sheet.spots.shape[1])]
        sheets = [_moved(sheet, side // 2 - middle, side, architecture)]
    return Sheet(
        np.hstack([sheet.columns for sheet in sheets]),
        np.hstack([sheet.spots for sheet in sheets]),
        np.vstack([sheet.boxes for sheet in sheets]),
        np.hstack([sheet.labels for sheet in sheets]),
    )


def _patches(
    frame: Frame, architecture: PaperArchitecture, random: np.random.Generator
) -> list[Sheet]:
    assert frame.owners is not None
    sheet, patches = whole(frame, architecture), []
    x, y = sheet.columns[:2]
    discs = []
    if random.random() < _ELSEWHERE:
        # Far returns are sparse, and would seldom be drawn but for this weight.
        weights = np.cumsum(x * x + y * y + 9.0, dtype=np.float64)
        drawn = np.searchsorted(weights, random.random() * weights[-1])
        discs.append((sheet.columns[:2, drawn], _SURROUNDINGS[1], -1))
    if random.random() < _OWN_BOAT:
        discs.append((np.zeros(2), _SURROUNDINGS[0], -1))
    for owner in random.permutation(_owners_among(frame, slice(None)))[:_OBJECTS_A_FRAME]:
        if random.random() * frame.boxes[owner, 3] < _ALWAYS_UP_TO:
            discs.append((frame.boxes[owner, :2], frame.boxes[owner, 3] / 2, owner))
    shown: set[int] = set()
    for centre, least, owner in discs:
        if owner in shown:
            continue
        radius = float(least) + random.uniform(*_SURROUNDINGS)
        near = (x - float(centre[0])) ** 2 + (y - float(centre[1])) ** 2 < radius**2
        seen = _owners_among(frame, near)
        shown.update(seen)
        rows = np.flatnonzero(near | np.isin(frame.owners, seen))  # objects come whole
        if len(rows):
            columns, spots = sheet.columns.take(rows, axis=1), sheet.spots.take(rows, axis=1)
            patches.append(Sheet(columns, spots, frame.boxes[seen], frame.labels[seen]))
    return patches


def _owners_among(frame: Frame, rows: Mask | slice) -> Integers:
    assert frame.owners is not None
    return np.flatnonzero(np.bincount(frame.owners[rows] + 1)[1:])


def _tiles(patch: Sheet, architecture: PaperArchitecture) -> tuple[Mask, Integers]:
    """The tiles that a patch needs to itself, and the first one's row and column."""
    lattice = np.mgrid[-0.5:0.5:25j, -0.5:0.5:7j].reshape(2, -1).T
    boxes = patch.boxes[:, None]
    inside = (boxes[..., :2] + turn(lattice * boxes[..., 3:5], boxes[..., 6])).reshape(-1, 2)
    covered = np.floor((inside + architecture.reach[:2]) / architecture.pillar).astype(int).T
    spots = np.hstack([patch.spots, covered]) // _TILE
    corner = spots.min(axis=1)
    tiles = np.zeros(spots.max(axis=1) - corner + 2, dtype=bool)
    tiles[tuple(spots - corner[:, None])] = True
    return ndimage.binary_dilation(tiles, np.ones((2, 2)), origin=-1), corner


def _moved(patch: Sheet, shift: Integers, side: int, architecture: PaperArchitecture) -> Sheet:
    spots, boxes = patch.spots + shift[:, None], patch.boxes.copy()
    boxes[:, :2] += shift * architecture.pillar
    on = ((spots >= 0) & (spots < side)).all(axis=0)
    return Sheet(patch.columns[:, on], spots[:, on], boxes, patch.labels)
