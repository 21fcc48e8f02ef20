"""The `paper` network in its plain form, which the fast form is checked and timed against."""

import numpy as np
import torch
from torch import Tensor

from umpcd_ros.network.base import Look, Network, Prepared
from umpcd_ros.network.paper import anchors, merge
from umpcd_ros.network.paper.network import Paper
from umpcd_ros.network.paper.pillars import PADDED, pillars_of
from umpcd_ros.records import Floats, Mask


class Plain(Network):
    """Pillars padded to 32, a dense image for each input, and every anchor decoded."""

    anchors: Tensor

    def __init__(self, paper: Paper) -> None:
        super().__init__()
        self.paper, self.heads = paper, paper.heads
        self.input_axes = {
            "returns": {0: "returns"},
            "seats": {0: "pillars"},
            "cells": {0: "pillars"},
        }
        self.output_axes = {"probabilities": {}, "boxes": {}, "variances": {}}
        self.register_buffer("anchors", paper.anchors_at(torch.arange(len(paper.cells))))

    def in_view(self, columns: Floats) -> Mask:
        return self.paper.in_view(columns)

    def prepare(self, columns: Tensor) -> Prepared:
        pillars = pillars_of(columns, self.paper.architecture, PADDED)
        inputs = {"returns": pillars.returns, "seats": pillars.seats[0], "cells": pillars.cells}
        return Prepared(inputs, columns.shape[1])

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        paper, (returns, seats, cells) = self.paper, inputs
        (rows, columns), backbone = paper.architecture.grid, paper.backbone
        pillars = paper.pillars(returns, [seats])[:-1]
        canvas = pillars.new_zeros(rows * columns, pillars.shape[1]).index_put(
            (cells[:-1],), pillars
        )
        stacked = torch.cat([canvas] * paper.architecture.heads, dim=1)
        image = stacked.view(1, rows, columns, -1).permute(0, 3, 1, 2)
        probabilities, raw = paper.opine(backbone([stem(image) for stem in backbone.stems])[0])
        return probabilities, *anchors.decode(raw, self.anchors)

    def interpret(self, prepared: Prepared, outputs: tuple[Tensor, ...]) -> Look:
        chosen = merge.candidates(outputs[0])
        opinions, disagreement = merge.merge(*(output[:, chosen] for output in outputs))
        return Look(opinions, np.ones(prepared.context, dtype=bool), disagreement)
