"""The backbone for inference: the same sums as the dense pass, without those known beforehand."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from umpcd_ros.network.base import listed
from umpcd_ros.network.paper.backbone import Backbone, Cnn
from umpcd_ros.network.paper.layers import Convolution, Raise
from umpcd_ros.network.paper.layout import Layout


class _Affine(nn.Module):
    """A linear map with its batch norm folded in. It is derived, so it is never stored."""

    weight: Tensor
    bias: Tensor

    def __init__(self, weight: Tensor, norm: nn.BatchNorm2d) -> None:
        super().__init__()
        assert norm.running_mean is not None and norm.running_var is not None
        gain = norm.weight * (norm.running_var + norm.eps).rsqrt()
        bias, times = norm.bias - norm.running_mean * gain, len(weight) // len(gain)
        self.register_buffer("weight", weight * gain.repeat(times)[:, None], persistent=False)
        self.register_buffer("bias", bias.repeat(times), persistent=False)

    def forward(self, rows: Tensor) -> Tensor:
        return functional.linear(rows, self.weight, self.bias)


class _RowConvolution(nn.Module):
    """A 3 x 3 convolution on a map that is kept as rows (see `layout`)."""

    known: Tensor  # the rows before the reached cells'

    def __init__(self, layer: Convolution, known: Tensor, table: Tensor) -> None:
        """`known` are the input's; `table` is what the output's backgrounds read of them."""
        super().__init__()
        # At inference a stem's inputs are all one image, so their kernels add into one.
        kernel = layer.convolve.weight.unflatten(1, (-1, known.shape[1])).sum(dim=1)
        self.affine = _Affine(kernel.permute(0, 2, 3, 1).flatten(1), layer.norm)
        self.activation = layer.activation
        backgrounds = functional.pad(self(known, table), (0, 0, 1, 0))
        self.register_buffer("known", backgrounds, persistent=False)

    def forward(self, rows: Tensor, table: Tensor) -> Tensor:
        return self.activation(self.affine(functional.embedding(table, rows).flatten(1)))


class Scale(nn.Module):
    """One of the backbone's maps, on its way to the heads.

    Output cells are numbered in Z order within each `BLOCK` by `BLOCK`. What one cell is raised to
    is then a run at every scale, and no map has to be shuffled.
    """

    known: Tensor
    order: Tensor  # this map's cells in that order, as row * columns + column

    def __init__(self, up: Raise, shape: tuple[int, int], known: Tensor | None) -> None:
        super().__init__()
        self.outputs, self.spread, factor = up.outputs, up.factor**2, up.factor
        device = up.split.weight.device
        parts = up.split.weight.view(self.spread, up.outputs, -1)
        self.affine = _Affine(parts[z_order((factor, factor), factor)].flatten(0, 1), up.norm)
        order = z_order((shape[0] // factor, shape[1] // factor), BLOCK // factor)
        self.register_buffer("order", order.to(device), persistent=False)
        self.register_buffer("known", known, persistent=False)

    def forward(self, rows: Tensor) -> Tensor:
        """(n, inputs) to (n * spread, outputs)."""
        return self.affine(rows).relu().view(-1, self.outputs)

    def whole(self, rows: Tensor) -> Tensor:
        """Puts back the known rows that a CNN map leaves the graph without."""
        return rows if self.known is None else torch.cat([self.known, rows])

    def at(self, rows: Tensor, places: Tensor | None, cells: Tensor) -> Tensor:
        """The raised features of output `cells`, which ascend."""
        parents, parent = torch.unique_consecutive(cells // self.spread, return_inverse=True)
        chosen = self.whole(rows).index_select(0, parents if places is None else places[parents])
        return self(chosen).index_select(0, parent * self.spread + cells % self.spread)


BLOCK = 8  # output cells to a side of the coarsest map's cells


def z_order(shape: tuple[int, int], block: int) -> Tensor:
    """A map's cells as row * columns + column: block after block, and in Z order within each."""
    bits = block.bit_length() - 1
    halves = (2,) * bits
    cells = torch.arange(shape[0] * shape[1]).view(-1, *halves, shape[1] // block, *halves)
    interleaved = [axis for bit in range(bits + 1) for axis in (bit, bits + 1 + bit)]
    return cells.permute(interleaved).flatten()


class Folded(nn.Module):
    """What can be worked out from the weights alone. It is made anew whenever they are final."""

    odds_weight: Tensor
    odds_bias: Tensor

    def __init__(
        self, backbone: Backbone, chain: Sequence[Layout], odds: tuple[Tensor, Tensor], width: int
    ) -> None:
        super().__init__()
        self.register_buffer("odds_weight", odds[0], persistent=False)
        self.register_buffer("odds_bias", odds[1], persistent=False)
        first, water = chain[0], odds[0].new_zeros(1, width)
        self.stems = listed(
            _RowConvolution(tower.stem, water, first.samples.new_zeros(1, 9))
            for tower in backbone.towers
        )
        self.layers: list[_RowConvolution] = listed()  # the CNN's, after its stem
        self.scales: list[Scale] = listed()
        for tower, stem in zip(backbone.towers, self.stems, strict=True):
            if not isinstance(tower, Cnn):
                self.scales.extend(Scale(up, first.shape, None) for up in tower.raises)
                continue
            known = [stem.known]
            for layer, (before, layout) in zip(tower.layers[1:], pairwise(chain), strict=True):
                table = layout.table(before.empty, layout.samples)
                self.layers.append(_RowConvolution(layer, known[-1], table))
                known.append(self.layers[-1].known)
            for up, end in zip(tower.raises, tower.ends, strict=True):
                self.scales.append(Scale(up, first.shape, known[end]))

    def maps(
        self, backbone: Backbone, pillars: Tensor, tables: Sequence[Tensor], stemmed: Tensor | None
    ) -> list[Tensor]:
        """For each scale: a CNN map's reached rows, or all of another map's cells in Z order."""
        maps: list[Tensor] = []
        for tower, stem in zip(backbone.towers, self.stems, strict=True):
            rows = torch.cat([stem.known, stem(pillars, tables[0])])
            if isinstance(tower, Cnn):
                for number, layer in enumerate(self.layers, start=1):
                    reached = layer(rows, tables[number])
                    rows = torch.cat([layer.known, reached])
                    if number in tower.ends:
                        maps.append(reached)
                continue
            assert stemmed is not None
            for image in tower.maps(functional.embedding(stemmed, rows).permute(2, 0, 1)[None]):
                cells = image[0].permute(1, 2, 0).flatten(0, 1)
                maps.append(functional.embedding(self.scales[len(maps)].order, cells))
        return maps

    def best_odds(
        self, backbone: Backbone, maps: Sequence[Tensor], places: Sequence[Tensor | None]
    ) -> tuple[Tensor, Tensor | None]:
        """Each output cell's best log-odds, and the squeeze-and-excitation gate if there is one."""
        scales = list(zip(self.scales, places, strict=True))
        raised = [scale(scale.whole(rows)) for scale, rows in zip(self.scales, maps, strict=True)]
        weight, gate = self.odds_weight, None
        if backbone.excite is not None:
            means = [
                _laid(each, *scale).mean(dim=0) for each, scale in zip(raised, scales, strict=True)
            ]
            gate = backbone.excite(torch.cat(means)[None])
            weight = weight * gate
        # The heads are linear, so each scale's share is taken while it still has few rows.
        weights = weight.split([scale.outputs for scale in self.scales], dim=1)
        odds = self.odds_bias
        for each, own, (scale, where) in zip(raised, weights, scales, strict=True):
            odds = odds + _laid(each @ own.T, scale, where)
        return odds.amax(dim=1), gate


def _laid(raised: Tensor, scale: Scale, places: Tensor | None) -> Tensor:
    """A row for every output cell."""
    if places is None:
        return raised
    channels = raised.shape[1]
    return functional.embedding(places, raised.view(-1, scale.spread * channels)).view(-1, channels)
