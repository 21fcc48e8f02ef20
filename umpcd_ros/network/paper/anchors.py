"""Where the anchors lie, and what a head's numbers mean against one (SECOND's residuals)."""

import math

import torch
from torch import Tensor

from umpcd_ros.network.paper.architecture import PaperArchitecture
from umpcd_ros.network.votes import MOST_YAW_VARIANCE

STRIDE = 2  # pillars to a side of an output cell
ROTATIONS = (0.0, math.pi / 2)
# Seven residuals, then seven of eq. 7's and 8's lambda: along, across, up, sizes, yaw.
BOX_CHANNELS = 14
_USUAL_LOG_VARIANCE = -3.0


def shapes(architecture: PaperArchitecture) -> Tensor:
    """(A, 7): a cell's anchors, about its centre."""
    return torch.tensor(
        [
            [0, 0, anchor.bottom + anchor.size[2] / 2, *anchor.size, rotation]
            for anchor in architecture.anchors
            for rotation in ROTATIONS
        ]
    )


def placed(shape: Tensor, cells: Tensor, columns: int, architecture: PaperArchitecture) -> Tensor:
    """Anchors `shape` (..., 7) at `cells` (...) of an output map that is `columns` wide."""
    spots = torch.stack([cells // columns, cells % columns], dim=-1)
    xy = (spots + 0.5) * (STRIDE * architecture.pillar) - shape.new_tensor(architecture.reach[:2])
    return shape + torch.nn.functional.pad(xy, (0, 5))


def encode(boxes: Tensor, anchors: Tensor) -> Tensor:
    offset = (boxes[..., :3] - anchors[..., :3]) / _units(anchors)
    resize = (boxes[..., 3:6] / anchors[..., 3:6]).log()
    return torch.cat([offset, resize, boxes[..., 6:] - anchors[..., 6:]], dim=-1)


def log_variances(raw: Tensor) -> Tensor:
    return (raw[..., 7:] + _USUAL_LOG_VARIANCE).clamp(-10, 4)


def decode(raw: Tensor, anchors: Tensor) -> tuple[Tensor, Tensor]:
    """Boxes, and their variances in square metres and square radians."""
    units, size = _units(anchors), anchors[..., 3:6] * raw[..., 3:6].clamp(-4, 4).exp()
    centre, yaw = anchors[..., :3] + raw[..., :3] * units, anchors[..., 6:] + raw[..., 6:7]
    spread = log_variances(raw).exp()
    variances = [
        spread[..., :3] * units.square(),
        spread[..., 3:6] * size.square(),
        (spread[..., 6:] / 4).clamp(max=MOST_YAW_VARIANCE),
    ]
    return torch.cat([centre, size, yaw], dim=-1), torch.cat(variances, dim=-1)


def _units(anchors: Tensor) -> Tensor:
    diagonal = (anchors[..., 3].square() + anchors[..., 4].square()).sqrt()
    return torch.stack([diagonal, diagonal, anchors[..., 5]], dim=-1)
