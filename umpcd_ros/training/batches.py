"""The batch for each step. It depends on the step's number alone, so a run resumes exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from umpcd_ros.datasets.frame import Dataset, Frame
from umpcd_ros.errors import InputError
from umpcd_ros.network.base import Network
from umpcd_ros.training.augment import augmented, thinned
from umpcd_ros.training.recipe import Recipe
from umpcd_ros.training.tasks import task_for

_TRIES = 200


@dataclass
class Batches(torch.utils.data.Dataset[Any]):
    sources: Sequence[Dataset]
    network: Network
    recipe: Recipe
    steps: range
    stream: int  # tells devices apart, and validation from training

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Any:
        random = np.random.default_rng([self.recipe.seed, self.stream, self.steps[index]])
        frames = [self._frame(random) for _ in range(self.recipe.batch)]
        return task_for(self.network).make_batch(self.network, frames)

    def _frame(self, random: np.random.Generator) -> Frame:
        for _ in range(_TRIES):
            frame = augmented(self._any(random), random)
            columns = frame.points.T
            seen = np.isfinite(columns[:3]).all(axis=0) & self.network.in_view(columns)
            if seen.any():
                return frame if seen.all() else thinned(frame, seen)
        raise InputError(f"none of {_TRIES} frames has a point that the network can look at")

    def _any(self, random: np.random.Generator) -> Frame:
        index = int(random.integers(sum(len(source) for source in self.sources)))
        for source in self.sources:
            if index < len(source):
                break
            index -= len(source)
        return source[index]
