"""The losses that teach a head its own variance. Equation numbers are U-MPCD's."""

from collections.abc import Sequence

import torch
from torch import Tensor

_FOCUS, _OBJECT_WEIGHT = 2, 0.25  # gamma and alpha


def focal_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Over a softmax of C + 1 logits (..., C + 1), with background last."""
    log_right = logits.log_softmax(dim=-1).gather(-1, labels[..., None])[..., 0]
    weight = torch.where(labels == logits.shape[-1] - 1, 1 - _OBJECT_WEIGHT, _OBJECT_WEIGHT)
    return -weight * (1 - log_right.exp()) ** _FOCUS * log_right


def gaussian_loss(residual: Tensor, log_variance: Tensor) -> Tensor:
    """Eq. 7 on the squared residual. As printed, with its norm, lambda is not a log-variance."""
    return (residual.square() * torch.exp(-log_variance) + log_variance) / 2


def laplace_loss(residual: Tensor, log_scale: Tensor) -> Tensor:
    """Eq. 7 with heavier tails: the variance is twice the squared scale."""
    return residual.abs() * torch.exp(-log_scale) + log_scale


def von_mises_loss(residual: Tensor, log_variance: Tensor) -> Tensor:
    """Eq. 8 on twice the angle, as yaw is known modulo pi: its variance is exp(lambda) / 4."""
    concentration = torch.exp(-log_variance)
    return torch.special.i0e(concentration).log() + concentration * (1 - torch.cos(2 * residual))


def in_hull_axes(offset: Tensor, yaw: Tensor) -> Tensor:
    """Offsets (N, 3) as along, across and up, which is how their variances are given."""
    x, y, z = offset.unbind(dim=1)
    return torch.stack([x * yaw.cos() + y * yaw.sin(), y * yaw.cos() - x * yaw.sin(), z], dim=1)


def mean_losses(parts: Sequence[dict[str, Tensor]]) -> dict[str, Tensor]:
    """Over heads, or over an ensemble's members."""
    return {name: torch.stack([part[name] for part in parts]).mean() for name in parts[0]}
