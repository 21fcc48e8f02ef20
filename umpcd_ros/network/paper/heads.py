"""The dense heads: for each anchor, C + 1 class logits, a box and its log-variances."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from umpcd_ros.network.paper.anchors import BOX_CHANNELS

_PRIOR = 0.002  # the chance of an object that a new head starts from


class Head(nn.Module):
    """Two 1 x 1 convolutions, on features (..., channels)."""

    def __init__(self, channels: int, anchors: int, classes: int, variances: bool) -> None:
        super().__init__()
        self.anchors = anchors
        self.kinds = nn.Linear(channels, anchors * (classes + 1))
        self.boxes = nn.Linear(channels, anchors * (BOX_CHANNELS if variances else 7))
        for layer in (self.kinds, self.boxes):
            nn.init.normal_(layer.weight, std=0.001)
            nn.init.zeros_(layer.bias)
        with torch.no_grad():
            self.kinds.bias.view(anchors, -1)[:, -1] = math.log(classes / _PRIOR)

    def logits(self, features: Tensor) -> Tensor:
        """(..., A, C + 1), with background last."""
        return self.kinds(features).unflatten(-1, (self.anchors, -1))

    def odds(self) -> tuple[Tensor, Tensor]:
        """The weight and bias that give each anchor's and class's log-odds against background."""
        weight = self.kinds.weight.unflatten(0, (self.anchors, -1))
        bias = self.kinds.bias.view(self.anchors, -1)
        return (weight[:, :-1] - weight[:, -1:]).flatten(0, 1), (
            bias[:, :-1] - bias[:, -1:]
        ).flatten()

    def raw_boxes(self, features: Tensor) -> Tensor:
        """(..., A, 14). A head without variances gives the usual ones."""
        raw = self.boxes(features).unflatten(-1, (self.anchors, -1))
        spare = BOX_CHANNELS - raw.shape[-1]
        return functional.pad(raw, (0, spare)) if spare else raw
