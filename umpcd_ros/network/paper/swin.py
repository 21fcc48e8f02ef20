"""A short Swin transformer (Liu et al.): Swin-T's first three stages, with two blocks in each."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from umpcd_ros.network.paper.layers import Convolution, Raise, Tower, Transformer

_WINDOW = 7
_APART = -100.0  # the attention score between a cell and the padding


def swin(inputs: int, channels: int) -> Tower:
    widths = [channels * 3 // 4 * 2**stage for stage in range(4)]
    stages: list[nn.Module] = [_Stage(width) for width in widths[:-1]]
    raises = [Raise(widths[stage], 2 * channels, 2**stage) for stage in (1, 2, 3)]
    return Tower(Convolution(inputs, widths[0], nn.GELU, stride=2), stages, raises)


class _Stage(nn.Module):
    """Merges 2 x 2 patches, then attends in plain windows and in shifted ones."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(4 * inputs),
            nn.Linear(4 * inputs, 2 * inputs, bias=False),
            _Windowed(2 * inputs, shift=0),
            _Windowed(2 * inputs, shift=_WINDOW // 2),
            nn.LayerNorm(2 * inputs),
        )

    def forward(self, image: Tensor) -> Tensor:
        patches = functional.pixel_unshuffle(image, 2)
        return self.layers(patches.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class _Windowed(nn.Module):
    """Shifts by padding, which makes the same windows as Swin's cyclic shift and mask."""

    offsets: Tensor

    def __init__(self, channels: int, shift: int) -> None:
        super().__init__()
        self.shift, self.transformer = shift, Transformer(channels, 4, nn.GELU)
        span = 2 * _WINDOW - 1
        self.position = nn.Parameter(torch.randn(span * span, self.transformer.heads) * 0.02)
        spots = (torch.arange(_WINDOW)[:, None] * span + torch.arange(_WINDOW)).flatten()
        self.register_buffer("offsets", spots[:, None] - spots + span * span // 2, persistent=False)

    def forward(self, cells: Tensor) -> Tensor:
        """(count, rows, columns, channels), in and out."""
        count, rows, columns, channels = cells.shape
        padding = 1 - self._in_windows(torch.ones_like(cells[..., :1]))
        bias = functional.embedding(self.offsets, self.position).permute(2, 0, 1)
        bias = bias + padding.transpose(1, 2)[:, None] * _APART
        tokens = self.transformer(self._in_windows(cells), bias)
        down = -(-(rows + self.shift) // _WINDOW)
        windows = tokens.view(count, down, -1, _WINDOW, _WINDOW, channels).transpose(2, 3)
        padded = windows.reshape(count, down * _WINDOW, -1, channels)
        return padded[:, self.shift : self.shift + rows, self.shift : self.shift + columns]

    def _in_windows(self, cells: Tensor) -> Tensor:
        rows, columns = (-(size + self.shift) % _WINDOW for size in cells.shape[1:3])
        padded = functional.pad(cells, (0, 0, self.shift, columns, self.shift, rows))
        windows = padded.unflatten(2, (-1, _WINDOW)).unflatten(1, (-1, _WINDOW)).transpose(2, 3)
        return windows.reshape(-1, _WINDOW**2, cells.shape[3])
