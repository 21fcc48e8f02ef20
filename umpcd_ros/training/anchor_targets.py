"""Which anchors stand for which box, by PointPillars' rule: IoU of the nearest upright boxes."""

from dataclasses import dataclass

import numpy as np

from umpcd_ros.geometry.boxes import wrap_yaw
from umpcd_ros.network.paper import anchors
from umpcd_ros.network.paper.architecture import PaperArchitecture
from umpcd_ros.records import Floats, Integers

BACKGROUND, IGNORED = -1, -2
# A hull at about 45 degrees is upright both ways, or its score would be split between two anchors.
_UPRIGHT_WITHIN = np.radians(55)


@dataclass(frozen=True)
class Matches:
    owners: Integers  # (cells, A): the box that each anchor stands for, BACKGROUND or IGNORED
    counts: Integers  # (boxes,): how many anchors stand for each


def match(boxes: Floats, shape: tuple[int, int], architecture: PaperArchitecture) -> Matches:
    """On an output map of `shape`. Any anchor may stand for any class, as scores are a softmax."""
    sizes = anchors.shapes(architecture).numpy()
    limits = [(anchor.matched, anchor.unmatched) for anchor in architecture.anchors]
    matched, unmatched = np.repeat(limits, len(anchors.ROTATIONS), axis=0).T
    extents = np.where(sizes[:, 6:] > 0, sizes[:, [4, 3]], sizes[:, 3:5])  # along x and y
    step = anchors.STRIDE * architecture.pillar
    centres = [(np.arange(shape[axis]) + 0.5) * step - architecture.reach[axis] for axis in (0, 1)]

    owners = np.full((*shape, len(sizes)), BACKGROUND, dtype=np.int16)
    best = np.zeros(owners.shape, dtype=np.float32)
    for index, box in enumerate(boxes):
        along = np.abs(wrap_yaw(box[6] - sizes[:, 6:])) < _UPRIGHT_WITHIN
        upright = np.where(along == (sizes[:, 6:] > 0), box[[4, 3]], box[3:5])
        span = box[3:5].max() / 2 + step
        window = [slice(*np.searchsorted(centres[a], box[a] + [-span, span])) for a in (0, 1)]
        apart = [np.abs(centres[axis][window[axis]] - box[axis])[:, None] for axis in (0, 1)]
        if not (len(apart[0]) and len(apart[1])):
            continue
        shared = [
            np.clip((ours + theirs) / 2 - gap, 0, np.minimum(ours, theirs))
            for ours, theirs, gap in zip(extents.T, upright.T, apart, strict=True)
        ]
        area = shared[0][:, None] * shared[1]
        iou = area / (extents.prod(axis=1) + box[3] * box[4] - area)
        # Every box gets its best anchors, however poor; of equals, those nearest its centre.
        nearness = iou - 1e-3 * (apart[0][:, None] + apart[1])
        stands = (iou >= matched) | ((nearness >= nearness.max() - 1e-3) & (iou > 0))
        here, best_here = owners[window[0], window[1]], best[window[0], window[1]]
        here[(iou >= np.minimum(unmatched, iou.max() * 0.8)) & (here == BACKGROUND)] = IGNORED
        stands &= iou > best_here
        here[stands], best_here[stands] = index, iou[stands]
    counts = np.bincount(owners[owners >= 0], minlength=len(boxes))
    return Matches(owners.reshape(-1, len(sizes)), counts)
