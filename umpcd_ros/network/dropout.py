"""Monte Carlo dropout (eq. 4), with its samples drawn once so that a sweep has one answer."""

import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn


class Dropout(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    rate: float = Field(default=0.4, gt=0, lt=1)
    passes: int = Field(default=4, ge=1)


class SampledDropout(nn.Module):
    """Ordinary dropout in training. At inference, each row of `masks` stands for one pass."""

    masks: Tensor  # (passes, channels)

    def __init__(self, dropout: Dropout, channels: int) -> None:
        super().__init__()
        self.rate = dropout.rate
        # Each drops the same number, or four samples would be biased by their luck.
        dropped = round(dropout.rate * channels)
        kept = torch.rand(dropout.passes, channels).argsort(dim=1) >= dropped
        self.register_buffer("masks", kept / kept.float().mean())

    def forward(self, features: Tensor) -> list[Tensor]:
        """Features (..., channels) as each pass sees them. Training makes one pass."""
        if self.training:
            return [nn.functional.dropout(features, self.rate)]
        return [features * mask for mask in self.masks]
