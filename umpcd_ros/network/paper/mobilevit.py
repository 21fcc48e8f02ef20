"""MobileViT-XXS (Mehta and Rastegari) without its third block and its classifier."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from umpcd_ros.network.paper.layers import Convolution, Raise, Tower, Transformer

_PATCH = 2


def mobilevit(inputs: int, raised: int, scales: int) -> Tower:
    """Its last `scales` maps, of those at strides 4, 8 and 16, are raised to `raised` channels."""
    stages: list[nn.Module] = [
        nn.Sequential(
            _Inverted(16, 16), _Inverted(16, 24, 2), _Inverted(24, 24), _Inverted(24, 24)
        ),
        nn.Sequential(_Inverted(24, 48, 2), _Block(48, 64, depth=2)),
        nn.Sequential(_Inverted(48, 64, 2), _Block(64, 80, depth=4)),
    ]
    raises = [Raise(width, raised, factor) for width, factor in ((24, 2), (48, 4), (64, 8))]
    return Tower(Convolution(inputs, 16, nn.SiLU, stride=2), stages, raises[-scales:])


class _Inverted(nn.Module):
    """MobileNetV2's block."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        wide, self.residual = 2 * inputs, inputs == outputs and stride == 1
        self.layers = nn.Sequential(
            Convolution(inputs, wide, nn.SiLU, kernel=1),
            Convolution(wide, wide, nn.SiLU, stride=stride, groups=wide),
            Convolution(wide, outputs, nn.Identity, kernel=1),
        )

    def forward(self, image: Tensor) -> Tensor:
        return image + self.layers(image) if self.residual else self.layers(image)


class _Block(nn.Module):
    """Each cell attends to the cells at its own place in every other 2 x 2 patch."""

    def __init__(self, channels: int, token_channels: int, depth: int) -> None:
        super().__init__()
        self.local = nn.Sequential(
            Convolution(channels, channels, nn.SiLU),
            nn.Conv2d(channels, token_channels, 1, bias=False),
        )
        self.transformers = nn.Sequential(
            *(Transformer(token_channels, 2, nn.SiLU) for _ in range(depth)),
            nn.LayerNorm(token_channels),
        )
        self.project = Convolution(token_channels, channels, nn.SiLU, kernel=1)
        self.fuse = Convolution(2 * channels, channels, nn.SiLU)

    def forward(self, image: Tensor) -> Tensor:
        count, _, rows, columns = image.shape
        local = functional.pad(self.local(image), (0, columns % _PATCH, 0, rows % _PATCH))
        down, across = local.shape[2] // _PATCH, local.shape[3] // _PATCH
        patches = local.reshape(count, -1, down, _PATCH, across, _PATCH).permute(0, 3, 5, 2, 4, 1)
        tokens = self.transformers(patches.reshape(count * _PATCH**2, down * across, -1))
        patches = tokens.view(count, _PATCH, _PATCH, down, across, -1).permute(0, 3, 1, 4, 2, 5)
        heard = patches.reshape(count, down * _PATCH, across * _PATCH, -1)[:, :rows, :columns]
        return self.fuse(torch.cat([image, self.project(heard.permute(0, 3, 1, 2))], dim=1))
