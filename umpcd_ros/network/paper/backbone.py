"""From the stacked pseudo-images to a map at half their resolution: the backbones of Table VIII."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from umpcd_ros.network.base import listed
from umpcd_ros.network.paper.architecture import PaperArchitecture
from umpcd_ros.network.paper.layers import Convolution, Raise, Tower
from umpcd_ros.network.paper.mobilevit import mobilevit
from umpcd_ros.network.paper.swin import swin

_SQUEEZE = 16


class Cnn(Tower):
    """PointPillars' own: three stages, each a stride of 2 and then 3, 5 and 5 more layers."""

    def __init__(self, inputs: int, channels: int) -> None:
        stages: list[nn.Module] = []
        for stage, layers in enumerate((3, 5, 5)):
            width = channels << stage
            halving = [Convolution(width // 2, width, stride=2)] if stage else []
            more = [Convolution(width, width) for _ in range(layers)]
            stages.append(nn.Sequential(*halving, *more))
        raises = [Raise(channels << stage, 2 * channels, 1 << stage) for stage in range(3)]
        super().__init__(Convolution(inputs, channels, stride=2), stages, raises)
        # Every layer in turn, from the stem on, and which of them end a stage.
        self.layers = [each for each in self.modules() if isinstance(each, Convolution)]
        self.ends = list(itertools.accumulate(len(list(stage.children())) for stage in stages))


class Backbone(nn.Module):
    def __init__(self, architecture: PaperArchitecture) -> None:
        super().__init__()
        towers = _towers(architecture)
        self.towers = listed(towers)
        self.stems = [tower.stem.convolve for tower in towers]
        self.outputs = outputs = sum(tower.outputs for tower in towers)
        self.excite = None
        if architecture.squeeze_excitation:
            narrow = outputs // _SQUEEZE
            self.excite = nn.Sequential(
                nn.Linear(outputs, narrow), nn.ReLU(), nn.Linear(narrow, outputs), nn.Sigmoid()
            )

    def forward(self, convolved: Sequence[Tensor]) -> Tensor:
        """(count, cells, channels), from what each of `stems` makes of the pseudo-images."""
        maps = [
            up(each).permute(0, 2, 3, 1)
            for tower, start in zip(self.towers, convolved, strict=True)
            for up, each in zip(tower.raises, tower.maps(tower.stem.finish(start)), strict=True)
        ]
        features = torch.cat(maps, dim=3).flatten(1, 2)
        if self.excite is None:
            return features
        return features * self.excite(features.mean(dim=1, keepdim=True))


def _towers(architecture: PaperArchitecture) -> list[Tower]:
    channels = architecture.channels
    inputs = architecture.heads * channels
    match architecture.backbone:
        case "cnn":
            return [Cnn(inputs, channels)]
        case "hybrid":
            return [Cnn(inputs, channels), mobilevit(inputs, architecture.fused_channels, 3)]
        case "mobilevit":
            return [mobilevit(inputs, 2 * channels, 1)]
        case "multiscale_mobilevit":
            return [mobilevit(inputs, 2 * channels, 3)]
        case "swin":
            return [swin(inputs, channels)]
