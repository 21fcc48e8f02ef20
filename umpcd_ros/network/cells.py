"""Sorts returns into pillars, and links the occupied cells of five ever coarser grids.

One sort along a Z-order curve does it all: a cell's returns, and its four children, are then runs.
Tables number cells from 1, and 0 stands for empty water.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

LEVELS = 5
PILLAR = 0.5  # metres; each level doubles it
TICKS_A_METRE = 32
PILLAR_BITS = 4  # ticks within a pillar
REACH = 512.0  # metres from the sensor along x or y: what fits in a sort key
HEIGHT_REACH = 64.0
_INDEX_BITS, _HEIGHT_BITS, _CELL_BITS = 21, 12, 11
_HEIGHT_SHIFT = _INDEX_BITS + 2 * PILLAR_BITS
_CELL_SHIFT = _HEIGHT_SHIFT + _HEIGHT_BITS
_TOP_SIDE = (1 << (_CELL_BITS - LEVELS + 1)) + 2  # with a rim, so that no neighbour wraps round


@dataclass(frozen=True)
class Cells:
    ticks: Tensor  # (3, N): the returns, in whole ticks from the grid's corner, as they came
    order: Tensor  # (N,): the returns by pillar, and upwards within each
    pillar: Tensor  # (N,): the pillar of each return in that order
    first: Tensor  # (pillars,): where each pillar starts in that order
    counts: Tensor  # (pillars,)
    xy: list[Tensor]  # by level, (2, cells): in cells from the grid's corner
    places: list[Tensor]  # by level but the top, (cells,): 4 * parent + which child, from 0
    children: list[Tensor]  # by level from 1, (cells, 4)
    neighbours: list[Tensor]  # by level from 1, (cells, 9)

    def metres(self) -> Tensor:
        """(3, N): the returns, at the middles of their ticks."""
        corner = _constants(self.ticks.device)[0]
        return (self.ticks - (corner - 0.5)).mul_(1 / TICKS_A_METRE)

    def centres(self, level: int) -> Tensor:
        """(2, cells), metres."""
        side = PILLAR * 2**level
        return self.xy[level].float().mul_(side).add_(side / 2 - REACH)


def make_cells(columns: Tensor) -> Cells:
    device = columns.device
    corner, last, x_keys, y_keys, around, picks = _constants(device)
    ticks = torch.minimum(torch.add(corner, columns[:3], alpha=TICKS_A_METRE).clamp_(min=0), last)
    ticks = ticks.int()
    # The whole position goes in the key, so the order in which returns arrive changes nothing.
    keys = torch.arange(ticks.shape[1], device=device).add_(
        ticks[2].long(), alpha=1 << _HEIGHT_SHIFT
    )
    keys += x_keys.index_select(0, ticks[0])
    keys += y_keys.index_select(0, ticks[1])
    keys = _sorted(keys)
    order = keys & ((1 << _INDEX_BITS) - 1)
    codes, pillar, counts = torch.unique_consecutive(
        keys >> _CELL_SHIFT, return_inverse=True, return_counts=True
    )
    first = counts.cumsum(0) - counts
    xy = [ticks[:2].gather(1, order.index_select(0, first).expand(2, -1)) >> PILLAR_BITS]
    numbers = torch.arange(1, len(codes) + 1, dtype=torch.int32, device=device)

    places, families = [], []
    for _ in range(LEVELS - 1):
        parents, parent = torch.unique_consecutive(codes >> 2, return_inverse=True)
        places.append(torch.add(codes & 3, parent, alpha=4))
        families.append(numbers.new_zeros(len(parents) + 1, 4))
        families[-1][1:].view(-1).scatter_(0, places[-1], numbers[: len(codes)])
        xy.append(numbers.new_empty(2, len(parents)).scatter_(1, parent.expand(2, -1), xy[-1] >> 1))
        codes = parents

    spots = (xy[-1][0] * _TOP_SIDE + xy[-1][1] + _TOP_SIDE + 1).long()
    grid = numbers.new_zeros(_TOP_SIDE**2).scatter_(0, spots, numbers[: len(codes)])
    neighbours = [grid.take(spots[:, None] + around)]
    # A cell's neighbours are all among the children of its parent's neighbours.
    for level in range(LEVELS - 2, 0, -1):
        cousins = families[level].index_select(0, neighbours[0].view(-1)).view(-1, 36)
        by_place = cousins.gather(1, picks.expand(len(cousins), -1)).view(-1, 9)
        neighbours.insert(0, by_place.index_select(0, places[level]))
    children = [family[1:] for family in families]
    return Cells(ticks, order, pillar, first, counts, xy, places, children, neighbours)


def _sorted(keys: Tensor) -> Tensor:
    if keys.device.type != "cpu":
        return keys.sort().values
    keys.numpy().sort()  # vectorised, and ten times as quick as torch's
    return keys


@cache
def _constants(device: torch.device) -> tuple[Tensor, ...]:
    corner = np.array([[REACH], [REACH], [HEIGHT_REACH]], np.float32) * TICKS_A_METRE
    tick = np.arange(1 << (_CELL_BITS + PILLAR_BITS))
    cell, within = np.divmod(tick, 1 << PILLAR_BITS)
    spread = sum(((cell >> bit) & 1) << (2 * bit) for bit in range(_CELL_BITS))
    x_keys = (spread << (_CELL_SHIFT + 1)) + (within << (_INDEX_BITS + PILLAR_BITS))
    y_keys = (spread << _CELL_SHIFT) + (within << _INDEX_BITS)
    dx, dy = np.mgrid[-1:2, -1:2].reshape(2, 9)
    x, y = np.mgrid[:2, :2].reshape(2, 4, 1) + np.array([dx, dy])[:, None]
    picks = 4 * (3 * (x // 2 + 1) + y // 2 + 1) + 2 * (x % 2) + y % 2
    arrays = (corner, 2 * corner - 1, x_keys, y_keys, dx * _TOP_SIDE + dy, picks.ravel())
    return tuple(torch.tensor(array, device=device) for array in arrays)
