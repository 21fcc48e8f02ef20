"""The pieces that the backbones share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from umpcd_ros.network.base import listed

_EPSILON = 1e-3
_ATTENTION_HEADS = 4


class Convolution(nn.Module):
    """With its batch norm and activation."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        activation: type[nn.Module] = nn.ReLU,
        kernel: int = 3,
        stride: int = 1,
        groups: int = 1,
    ) -> None:
        super().__init__()
        self.convolve = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, 1, groups, False)
        self.norm, self.activation = nn.BatchNorm2d(outputs, _EPSILON), activation()

    def forward(self, image: Tensor) -> Tensor:
        return self.finish(self.convolve(image))

    def finish(self, convolved: Tensor) -> Tensor:
        return self.activation(self.norm(convolved))


class Raise(nn.Module):
    """A transposed convolution whose stride is its kernel: each cell gives `factor` squared."""

    def __init__(self, inputs: int, outputs: int, factor: int) -> None:
        super().__init__()
        self.factor, self.outputs = factor, outputs
        self.split = nn.Linear(inputs, factor * factor * outputs, bias=False)
        self.norm = nn.BatchNorm2d(outputs, _EPSILON)
        # Starting as plain enlargement, it has no chequered pattern to unlearn.
        with torch.no_grad():
            self.split.weight.copy_(self.split.weight[:outputs].repeat(factor * factor, 1))

    def forward(self, image: Tensor) -> Tensor:
        count, _, rows, columns = image.shape
        parts = self.split(image.permute(0, 2, 3, 1))
        parts = parts.view(count, rows, columns, self.factor, -1).transpose(2, 3)
        raised = parts.reshape(count, rows * self.factor, columns * self.factor, self.outputs)
        return self.norm(raised.permute(0, 3, 1, 2)).relu_()


class Transformer(nn.Module):
    """One pre-norm encoder layer over tokens (groups, tokens, channels)."""

    def __init__(self, channels: int, widening: int, activation: type[nn.Module]) -> None:
        super().__init__()
        self.heads = _ATTENTION_HEADS
        self.norm = nn.LayerNorm(channels)
        self.project, self.merge = nn.Linear(channels, 3 * channels), nn.Linear(channels, channels)
        self.feed = nn.Sequential(
            nn.LayerNorm(channels),
            nn.Linear(channels, widening * channels),
            activation(),
            nn.Linear(widening * channels, channels),
        )

    def forward(self, tokens: Tensor, bias: Tensor | None = None) -> Tensor:
        projected = self.project(self.norm(tokens)).unflatten(2, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4).unbind()
        heard = functional.scaled_dot_product_attention(query, key, value, bias)
        # Not a transpose and a reshape, which the ONNX exporter fails on once there is a bias.
        tokens = tokens + self.merge(torch.cat(heard.unbind(dim=1), dim=2))
        return tokens + self.feed(tokens)


class Tower(nn.Module):
    """A stem that halves the pseudo-image, then stages; the last ones' maps are raised again."""

    def __init__(self, stem: Convolution, stages: list[nn.Module], raises: list[Raise]) -> None:
        super().__init__()
        self.stem, self.stages, self.raises = stem, listed(stages), listed(raises)
        self.outputs = sum(each.outputs for each in raises)

    def maps(self, stemmed: Tensor) -> list[Tensor]:
        """One for each of `raises`."""
        maps = [stemmed]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps[-len(self.raises) :]
