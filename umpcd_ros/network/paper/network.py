"""The `paper` network: its weights, and inference that computes only what a sweep changes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from umpcd_ros.errors import InputError
from umpcd_ros.network.base import Look, Network, Prepared, listed
from umpcd_ros.network.dropout import SampledDropout
from umpcd_ros.network.paper import anchors, merge
from umpcd_ros.network.paper.architecture import PaperArchitecture
from umpcd_ros.network.paper.backbone import Backbone, Cnn
from umpcd_ros.network.paper.folded import BLOCK, Folded, z_order
from umpcd_ros.network.paper.heads import Head
from umpcd_ros.network.paper.layout import layouts
from umpcd_ros.network.paper.pillars import GROUPED, PillarNet, pillars_of
from umpcd_ros.records import Floats, Mask

_USUAL_PILLARS = 4096  # of a 64-beam sweep of a harbour


@dataclass(frozen=True)
class _Context:
    returns: int
    places: list[Tensor | None]  # by scale: the row of each of a CNN map's cells, in Z order


class Paper(Network):
    """The graph ends in the backbone's maps and a score for each cell. `interpret` then runs the
    heads on the few cells that score."""

    shapes: Tensor  # (A, 7)
    cells: Tensor  # the output map's cells in Z order

    def __init__(self, architecture: PaperArchitecture, classes: int) -> None:
        super().__init__()
        if not architecture.anchors:
            raise InputError("architecture.anchors: a trained paper network must list its own")
        self.architecture, dropout = architecture, architecture.dropout
        self.heads = architecture.heads * (dropout.passes if dropout else 1)
        self.register_buffer("shapes", anchors.shapes(architecture), persistent=False)
        self.pillars = PillarNet(architecture.channels, architecture.attention_heads)
        self.backbone = Backbone(architecture)
        channels = self.backbone.outputs
        self.dropout = SampledDropout(dropout, channels) if dropout else None
        self.dense_heads = listed(
            Head(channels, len(self.shapes), classes, architecture.variances)
            for _ in range(architecture.heads)
        )

        first = self.backbone.towers[0]
        layers, ends = (first.layers, first.ends) if isinstance(first, Cnn) else ([first.stem], [])
        strides, self._stage_ends = [layer.convolve.stride[0] for layer in layers], ends
        self.chain = listed(layouts(architecture.grid, strides))
        self.register_buffer("cells", z_order(self.chain[0].shape, BLOCK), persistent=False)
        self._folded: Folded | None = None
        self._declare_axes()

    def train(self, mode: bool = True) -> "Paper":
        """`eval` takes the weights as they then are, so call it after any change to them."""
        super().train(mode)
        with torch.no_grad(), torch.autocast(self.cells.device.type, enabled=False):
            self._folded = (
                None
                if mode
                else Folded(self.backbone, self.chain, self.odds(), self.architecture.channels)
            )
        return self

    def odds(self) -> tuple[Tensor, Tensor]:
        """The weight and bias that give every head's, anchor's and class's log-odds."""
        weights, biases = zip(*(head.odds() for head in self.dense_heads), strict=True)
        weight, bias = torch.cat(weights), torch.cat(biases)
        if self.dropout is None or self.training:
            return weight, bias
        masks = self.dropout.masks
        return (weight * masks[:, None]).flatten(0, 1), bias.repeat(len(masks))

    def opine(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Probabilities (H, cells * A, C + 1) and raw boxes, from features (cells, channels)."""
        passes = self.dropout(features) if self.dropout else [features]
        logits = torch.stack([head.logits(each) for each in passes for head in self.dense_heads])
        raw = torch.stack([head.raw_boxes(each) for each in passes for head in self.dense_heads])
        return logits.flatten(1, 2).softmax(dim=-1), raw.flatten(1, 2)

    def anchors_at(self, cells: Tensor) -> Tensor:
        """(cells * A, 7), for cells numbered row by row."""
        columns = self.chain[0].shape[1]
        return anchors.placed(self.shapes, cells[:, None], columns, self.architecture).flatten(0, 1)

    def in_view(self, columns: Floats) -> Mask:
        reach = np.array(self.architecture.reach, dtype=np.float32)[:, None]
        return np.logical_and.reduce(np.abs(columns[:3]) < reach)

    def prepare(self, columns: Tensor) -> Prepared:
        pillars, (rows, across) = (
            pillars_of(columns, self.architecture, GROUPED),
            self.architecture.grid,
        )
        inputs = {"returns": pillars.returns}
        inputs |= {f"seats{group}": table for group, table in enumerate(pillars.seats)}
        index = pillars.seats[0].new_zeros(rows * across + 1)  # the last takes the spare pillars
        index[pillars.cells] = torch.arange(
            1, len(pillars.cells) + 1, dtype=index.dtype, device=index.device
        )
        index = functional.pad(index[:-1].view(rows, across), (1, 1, 1, 1))
        reached, scales = index > 0, self._final.scales
        places: list[Tensor | None] = [None] * len(scales)
        for layer, layout in enumerate(self.chain):
            index, reached, inputs[f"table{layer}"] = layout(index, reached)
            if layer == 0 and "stemmed" in self.input_axes:
                inputs["stemmed"] = index[1:-1, 1:-1].contiguous()
            if layer in self._stage_ends:
                stage = self._stage_ends.index(layer)
                inputs[f"places{stage}"] = places[stage] = index[1:-1, 1:-1].take(
                    scales[stage].order
                )
        ordered = {name: inputs[name] for name in self.input_axes}
        return Prepared(ordered, _Context(columns.shape[1], places))

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        given, folded = dict(zip(self.input_axes, inputs, strict=True)), self._final
        pillars = self.pillars(given["returns"], [given[f"seats{i}"] for i in range(len(GROUPED))])
        pillars = torch.cat([pillars.new_zeros(1, pillars.shape[1]), pillars])
        tables = [given[f"table{layer}"] for layer in range(len(self.chain))]
        maps = folded.maps(self.backbone, pillars, tables, given.get("stemmed"))
        places = [given.get(f"places{scale}") for scale in range(len(maps))]
        odds, gate = folded.best_odds(self.backbone, maps, places)
        return (odds, *maps) if gate is None else (odds, *maps, gate)

    def interpret_together(
        self, members: Sequence["Paper"], prepared: Prepared, outputs: Sequence[tuple[Tensor, ...]]
    ) -> Look:
        odds = torch.stack([own[0] for own in outputs]).amax(dim=0)
        cells = (odds >= math.log(merge.CANDIDATE_FROM)).nonzero()[:, 0]
        if len(cells) > merge.MOST_CANDIDATES:
            cells = cells[odds[cells].topk(merge.MOST_CANDIDATES).indices].sort().values
        said = [
            member.opine(member._features(own[1:], prepared.context.places, cells))
            for member, own in zip(members, outputs, strict=True)
        ]
        probabilities, raw = map(torch.cat, zip(*said, strict=True))
        chosen = merge.candidates(probabilities)
        decoded = anchors.decode(raw[:, chosen], self.anchors_at(self.cells[cells])[chosen])
        opinions, disagreement = merge.merge(probabilities[:, chosen], *decoded)
        return Look(opinions, np.ones(prepared.context.returns, dtype=bool), disagreement)

    def pad(self, inputs: Mapping[str, Tensor], padded: Mapping[str, Tensor]) -> None:
        """Pillars are numbered across their groups, which have grown longer."""
        table, moved, end = inputs["table0"], inputs["table0"], 0
        for name in (f"seats{group}" for group in range(len(GROUPED) - 1)):
            end += len(inputs[name])
            moved = moved + (table > end) * (len(padded[name]) - len(inputs[name]))
        super().pad({**inputs, "table0": moved}, padded)

    @property
    def _final(self) -> Folded:
        assert self._folded is not None, "call eval() first"
        return self._folded

    def _features(
        self, outputs: Sequence[Tensor], places: Sequence[Tensor | None], cells: Tensor
    ) -> Tensor:
        scales = zip(self._final.scales, outputs, places, strict=False)
        features = torch.cat([scale.at(rows, where, cells) for scale, rows, where in scales], dim=1)
        return features if self.backbone.excite is None else features * outputs[-1]

    def _declare_axes(self) -> None:
        towers, ends = self.backbone.towers, self._stage_ends
        self.input_axes = {
            "returns": {0: "returns"},
            **{f"seats{group}": {0: f"pillars{group}"} for group in range(len(GROUPED))},
            **{f"table{layer}": {0: f"cells{layer}"} for layer in range(len(self.chain))},
            **{f"places{stage}": {} for stage in range(len(ends))},
            **({} if isinstance(towers[-1], Cnn) else {"stemmed": {}}),
        }
        self.output_axes = {
            "odds": {},
            **{
                f"map{scale}": {0: f"cells{ends[scale]}"} if scale < len(ends) else {}
                for scale in range(sum(len(tower.raises) for tower in towers))
            },
            **({"gate": {}} if self.architecture.squeeze_excitation else {}),
        }
        self.capacities = tuple(
            {
                "returns": 8 * pillars,
                **{f"pillars{group}": pillars >> group for group in range(len(GROUPED))},
                **{
                    f"cells{layer}": min(math.prod(layout.shape), 4 * pillars)
                    for layer, layout in enumerate(self.chain)
                },
            }
            for pillars in (_USUAL_PILLARS, 4 * _USUAL_PILLARS, 16 * _USUAL_PILLARS)
        )
