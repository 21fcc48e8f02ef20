"""The losses that teach a head its own variance. Equation numbers are U-MPCD's."""

import torch
from torch import Tensor


def laplace_loss(residual: Tensor, log_scale: Tensor) -> Tensor:
    """Eq. 7 with heavier tails: the variance is twice the squared scale."""
    return residual.abs() * torch.exp(-log_scale) + log_scale


def von_mises_loss(residual: Tensor, log_variance: Tensor) -> Tensor:
    """Eq. 8 on twice the angle, as yaw is known modulo pi: its variance is exp(lambda) / 4."""
    concentration = torch.exp(-log_variance)
    return torch.special.i0e(concentration).log() + concentration * (1 - torch.cos(2 * residual))
