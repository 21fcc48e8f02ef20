"""Muon for wide matrices and AdamW for the rest, and a step of both."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

_SMALLEST_FOR_MUON = 32  # thinner matrices are inputs and outputs, whose columns differ in kind


class _Muon(torch.optim.Muon):
    """Takes a convolution's kernel too, as a matrix with a row for each output."""

    def __init__(self, weights: list[Tensor], decay: float) -> None:
        self._pairs = [(each, each.detach().view(len(each), -1)) for each in weights]
        matrices = [matrix for _, matrix in self._pairs]
        super().__init__(matrices, weight_decay=decay, adjust_lr_fn="match_rms_adamw")

    def step(self, closure: Any = None) -> Any:
        for weight, matrix in self._pairs:
            matrix.grad = None if weight.grad is None else weight.grad.flatten(1)
        return super().step(closure)


def optimisers_for(parameters: Iterable[Tensor], muon: bool, decay: float) -> list[Optimizer]:
    matrices: list[Tensor] = []
    weights: list[Tensor] = []
    rest: list[Tensor] = []
    for each in parameters:
        wide = muon and each.dim() > 1 and min(each.flatten(1).shape) >= _SMALLEST_FOR_MUON
        (matrices if wide else weights if each.dim() > 1 else rest).append(each)
    # Muon's steps are of full size in every direction, so its weights need more holding back.
    lighter = decay / 4 if muon else decay
    groups = [{"params": weights, "weight_decay": lighter}, {"params": rest, "weight_decay": 0}]
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    return [adam, _Muon(matrices, decay)] if matrices else [adam]


def step(parameters: Sequence[Tensor], optimisers: Sequence[Optimizer], rate: float) -> None:
    length = torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
    # One odd frame must not undo hours of training.
    for optimiser in optimisers if length.isfinite() else ():
        for group in optimiser.param_groups:
            group["lr"] = rate
        optimiser.step()
    for each in parameters:
        each.grad = None
