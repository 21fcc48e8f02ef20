"""Which cells of each CNN layer a sweep reaches, and where their inputs lie.

Over empty water a layer's output is known beforehand: one vector in the open, and a few more along
the grid's edge, where the padding shows. So a map is kept as rows: zeros for the padding, then
those backgrounds, then the cells that returns have reached. An index gives each cell's row.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Layout(nn.Module):
    """Of one 3 x 3 convolution's output. Indices have a rim of padding all round."""

    empty: Tensor  # the index where no return reaches
    samples: Tensor  # (backgrounds, 2): a cell that has each
    around: Tensor

    def __init__(self, given: tuple[int, int], stride: int, edge: int) -> None:
        """`edge` is how many cells in from the grid's edge the padding shows."""
        super().__init__()
        self.stride, self.shape = stride, (given[0] // stride, given[1] // stride)
        kinds, samples = [], []
        for size in self.shape:
            line, alike = torch.arange(size), max(size - 1 - 2 * edge, 0)
            kinds.append(line - (line - edge).clamp(0, alike))
            samples.append(line[(line <= edge) | (line > edge + alike)])
        empty = functional.pad(1 + kinds[0][:, None] * len(samples[1]) + kinds[1], (1, 1, 1, 1))
        around = torch.arange(3)[:, None] * (given[1] + 2) + torch.arange(3)
        self.register_buffer("empty", empty.int(), persistent=False)
        self.register_buffer("samples", torch.cartesian_prod(*samples), persistent=False)
        self.register_buffer("around", around.flatten(), persistent=False)

    def forward(self, index: Tensor, reached: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From the input's index and its reached cells to the output's, and their `table`."""
        step = self.stride
        reached = reached[:-2:step] | reached[1:-1:step] | reached[2::step]
        reached = reached[:, :-2:step] | reached[:, 1:-1:step] | reached[:, 2::step]
        cells, first = reached.nonzero(), 1 + len(self.samples)
        numbers = torch.arange(first, first + len(cells), dtype=index.dtype, device=index.device)
        own = self.empty.index_put((cells[:, 0] + 1, cells[:, 1] + 1), numbers)
        return own, functional.pad(reached, (1, 1, 1, 1)), self.table(index, cells)

    def table(self, index: Tensor, cells: Tensor) -> Tensor:
        """(cells, 9): the input's rows that each of `cells` (n, 2) reads."""
        corners = (cells[:, 0] * index.shape[1] + cells[:, 1]) * self.stride
        return index.take(corners[:, None] + self.around)


def layouts(grid: tuple[int, int], strides: list[int]) -> list[Layout]:
    """Of a chain of convolutions. The first reads the pseudo-image, whose water is zeros too."""
    chain, edge = [Layout(grid, strides[0], 0)], 0
    for stride in strides[1:]:
        edge = edge // stride + 1
        chain.append(Layout(chain[-1].shape, stride, edge))
    return chain
