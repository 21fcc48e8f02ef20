"""From anchors to objects: suppression within each head, then pairing between the heads."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from umpcd_ros.geometry.boxes import bev_iou
from umpcd_ros.records import Floats, Integers, Opinions

CANDIDATE_FROM = 0.1  # a head's probability of an object, and any one class's odds, as in OpenPCDet
MOST_CANDIDATES = 4096
_SAME_OBJECT = 0.1  # bird's-eye IoU; a stricter one would turn disagreement into duplicates
_SAME_BOX = 0.4  # IoU with the best anchor's box from which another's is averaged into it


@dataclass(frozen=True)
class _Peak:
    """What is left of one head's anchors on one object."""

    head: int
    rows: Integers  # the best anchor first
    weights: Floats


def candidates(probabilities: Tensor) -> Tensor:
    """Of anchors (H, M, C + 1), the best of those where any head rates a class highly enough."""
    odds = (probabilities[..., :-1].amax(dim=-1) / probabilities[..., -1]).amax(dim=0)
    chosen = (odds >= CANDIDATE_FROM).nonzero()[:, 0]
    if len(chosen) > MOST_CANDIDATES:
        chosen = chosen[odds[chosen].topk(MOST_CANDIDATES).indices]
    return chosen


def merge(probabilities: Tensor, boxes: Tensor, variances: Tensor) -> tuple[Opinions, float]:
    """The objects among the candidates (H, M, ...), and the heads' mean MI over them."""
    heads, count, kinds = probabilities.shape
    if not count:
        return Opinions.none(heads, kinds - 1), 0.0
    entropy = torch.special.entr(torch.cat([probabilities, probabilities.mean(dim=0)[None]]))
    disagreement = max(float(entropy[-1].sum() - entropy[:-1].sum() / heads) / count, 0.0)
    twice = 2 * boxes[..., 6:]
    # In this form boxes can be averaged.
    table = torch.cat([boxes[..., :6], twice.cos(), twice.sin(), variances, probabilities], dim=-1)
    forms, chances = np.split(table.cpu().numpy(), [15], axis=-1)

    presence = 1 - chances[..., -1]
    peaks = [peak for head in range(heads) for peak in _peaks(head, forms[head], presence[head])]
    peaks.sort(key=lambda peak: -presence[peak.head, peak.rows[0]])
    # Every head's box at every peak: one that found nothing there still says what it sees.
    means = np.array([peak.weights @ forms[:, peak.rows] for peak in peaks])
    yaws = np.arctan2(means[..., 7:8], means[..., 6:7]) / 2
    averaged = np.concatenate([means[..., :6], yaws], axis=-1)
    owners = np.array([peak.head for peak in peaks])
    own = averaged[np.arange(len(peaks)), owners]
    groups, each = _paired(own, owners, heads), np.arange(heads)

    best = np.array([peak.rows[0] for peak in peaks])
    support = np.array([len(peak.rows) for peak in peaks])
    scatter = np.array([_scatter(peak, forms[peak.head]) for peak in peaks]) / own[:, 3]
    opinions = Opinions(
        chances[each, best[groups]],
        averaged[groups, each],
        means[groups, each, 8:],
        support[groups].mean(axis=1),
        scatter[groups].mean(axis=1),
    )
    return opinions, disagreement


def _peaks(head: int, forms: Floats, presence: Floats) -> list[_Peak]:
    """Non-maximum suppression. Overlap is taken as if each box lay parallel to the better one."""
    centres, lengths, widths = forms[:, 0] + 1j * forms[:, 1], forms[:, 3], forms[:, 4]
    unturn = np.exp(-0.5j * np.arctan2(forms[:, 7], forms[:, 6]))
    doubt = forms[:, 8] + forms[:, 9] + forms[:, 11]  # the variances of place and length
    # A class's odds of CANDIDATE_FROM are a probability a little under it.
    left = np.argsort(-presence, kind="stable")[: np.sum(presence > CANDIDATE_FROM * 0.9)]
    peaks = []
    while len(left):
        best, length, width = left[0], lengths[left], widths[left]
        offset = (centres[left] - centres[best]) * unturn[best]
        shared = _overlap(offset.real, length) * _overlap(offset.imag, width)
        iou = shared / (length * width + length[0] * width[0] - shared)
        rows = left[iou > _SAME_BOX]
        weights = presence[rows] ** 2 / doubt[rows]
        peaks.append(_Peak(head, rows, weights / weights.sum()))
        left = left[iou <= _SAME_OBJECT]
    return peaks


def _overlap(offsets: Floats, sizes: Floats) -> Floats:
    """Of each interval with the first."""
    most = np.minimum(sizes, sizes[0])
    return np.maximum(np.minimum((sizes + sizes[0]) / 2 - np.abs(offsets), most), 0)


def _scatter(peak: _Peak, forms: Floats) -> float:
    centres = forms[peak.rows, :2]
    return float(peak.weights @ ((centres - peak.weights @ centres) ** 2).sum(axis=1)) ** 0.5


def _paired(boxes: Floats, owners: Integers, heads: int) -> Integers:
    """(objects, H): each head's peak on each object, or else the best. Boxes come best first."""
    iou, free, groups = bev_iou(boxes, boxes), np.ones(len(boxes), dtype=bool), []
    of_head = owners == np.arange(heads)[:, None]
    for best in range(len(boxes)):
        if free[best]:
            overlaps = iou[best] * free * of_head
            groups.append(
                np.where(overlaps.max(axis=1) > _SAME_OBJECT, overlaps.argmax(axis=1), best)
            )
            free[groups[-1]] = False
    return np.array(groups)
