"""Groups the cells' votes into objects, once for all heads, so that every head speaks on each."""

import math
from collections import Counter, defaultdict

import numpy as np

from umpcd_ros.records import Floats, Integers, Opinions

SAME_OBJECT = 0.62  # how far a vote's centre may lie from a seed's, in lengths and widths
ABOARD = 0.6  # a group with this share of its cells inside a surer box is part of that object
_SQUARE = 8.0  # metres; a seed searches only the squares near it, so the work grows linearly


def cluster(
    presence: Floats, boxes: Floats, variances: Floats, kinds: Floats, xy: Floats
) -> Opinions:
    """Per head and cell: presence (H, M, 1), boxes and variances (H, M, 7), kinds (H, M, C)."""
    if not len(xy):
        return Opinions.none(len(boxes), kinds.shape[-1])
    doubt = (variances[..., :2] / boxes[..., 3:5] ** 2).sum(axis=-1, keepdims=True) + 0.003
    weight = presence / doubt
    twice = 2 * boxes[..., 6:]
    # In this form boxes can be averaged.
    forms = np.concatenate([boxes[..., :6], np.cos(twice), np.sin(twice)], axis=-1)
    trust = weight.sum(axis=0)
    agreed = (forms * weight).sum(axis=0) / trust
    group = _groups(agreed, trust[:, 0], xy)

    support = np.bincount(group)
    order, starts = group.argsort(kind="stable"), support.cumsum() - support

    def total(values: Floats) -> Floats:
        return np.add.reduceat(values.take(order, axis=-2), starts, axis=-2)

    # Each head's box comes from the cells that it trusts; its belief, from those that any does.
    sums = total(
        np.concatenate([weight, forms * weight, variances * weight, kinds * weight], axis=-1)
    )
    means = sums[..., 1:] / sums[..., :1]
    belief = presence.max(axis=0) ** 2
    present = total(presence * belief) / total(belief)
    yaw = np.arctan2(means[..., 7:8], means[..., 6:7]) / 2
    middle = means.mean(axis=0)
    astray = ((agreed[:, :2] - middle[group, :2]) ** 2).sum(axis=1, keepdims=True)
    scatter = np.sqrt((total(astray * trust) / total(trust))[:, 0]) / middle[:, 3]
    return Opinions(
        np.concatenate([means[..., 15:] * present, 1 - present], axis=-1).swapaxes(0, 1),
        np.concatenate([means[..., :6], yaw], axis=-1).swapaxes(0, 1),
        means[..., 8:15].swapaxes(0, 1),
        support.astype(np.float32),
        scatter,
    )


def _groups(forms: Floats, trust: Floats, xy: Floats) -> Integers:
    """Each cell's object. The surest vote left seeds one, and takes the votes that land near it."""
    centres, cells = _Places(forms[:, :2]), _Places(xy)
    unturns = np.exp(-0.5j * np.arctan2(forms[:, 7], forms[:, 6])).tolist()
    sizes = forms[:, 3:5].tolist()
    group = [-1] * len(forms)
    seeds: list[int] = []
    for seed in np.argsort(-trust, kind="stable").tolist():
        if group[seed] >= 0:
            continue
        group[seed] = len(seeds)
        centre, unturn = centres.spots[seed], unturns[seed]
        along, across = (max(side, 1.2) * SAME_OBJECT for side in sizes[seed])
        for vote in centres.near(centre, max(along, across)):
            if group[vote] < 0:
                offset = (centres.spots[vote] - centre) * unturn
                if (offset.real / along) ** 2 + (offset.imag / across) ** 2 < 1:
                    group[vote] = len(seeds)
        seeds.append(seed)

    # Hulls cannot overlap, so votes from within a surer hull that name another are its strays.
    aboard: Counter[tuple[int, int]] = Counter()
    for host, seed in enumerate(seeds):
        centre, unturn = centres.spots[seed], unturns[seed]
        along, across = (side / 2 + 0.3 for side in sizes[seed])
        for cell in cells.near(centre, math.hypot(along, across)):
            if group[cell] > host:
                offset = (cells.spots[cell] - centre) * unturn
                if abs(offset.real) < along and abs(offset.imag) < across:
                    aboard[group[cell], host] += 1
    support = np.bincount(group).tolist()
    into = list(range(len(seeds)))
    for (stray, host), count in aboard.most_common():
        if into[stray] == stray and count / support[stray] >= ABOARD:
            into[stray] = host
    for index in range(len(seeds)):
        into[index] = into[into[index]]
    return np.unique(into, return_inverse=True)[1][group]


class _Places:
    """Points (M, 2) as complex numbers, filed by square."""

    def __init__(self, xy: Floats) -> None:
        self.spots: list[complex] = (xy[:, 0] + 1j * xy[:, 1]).tolist()
        self._filed: dict[tuple[int, int], list[int]] = defaultdict(list)
        for index, square in enumerate(zip(*(xy.T // _SQUARE).astype(int).tolist(), strict=True)):
            self._filed[square].append(index)

    def near(self, spot: complex, radius: float) -> list[int]:
        """All within `radius`, and some beyond."""
        x, y = spot.real, spot.imag
        rows = range(int((y - radius) // _SQUARE), int((y + radius) // _SQUARE) + 1)
        found: list[int] = []
        for column in range(int((x - radius) // _SQUARE), int((x + radius) // _SQUARE) + 1):
            for row in rows:
                found += self._filed.get((column, row), ())
        return found
