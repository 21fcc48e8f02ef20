"""What every network offers to the detector, the exporter and the trainer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from umpcd_ros.records import Floats, Mask, Opinions


@dataclass(frozen=True)
class Prepared:
    """One sweep, ready for the graph."""

    inputs: dict[str, Tensor]  # the arguments of `forward`, in order
    context: Any  # whatever `interpret` needs beside the outputs


@dataclass(frozen=True)
class Look:
    """All that a network makes of one sweep."""

    opinions: Opinions
    solid: Mask  # (N,): the returns that are not confidently water or the own boat
    disagreement: float  # mean MI between the heads over the whole scene, nats


class Network(nn.Module, ABC):
    """`forward` is the exported graph; `prepare` and `interpret` run in torch on either side."""

    heads: int  # opinions on each object
    # For each input and output, its axes whose size changes from sweep to sweep, by name.
    input_axes: ClassVar[dict[str, dict[int, str]]]
    output_axes: ClassVar[dict[str, dict[int, str]]]

    def in_view(self, columns: Floats) -> Mask:
        """Which of the finite returns (3 or 4, N) the network can look at."""
        return np.ones(columns.shape[1], dtype=bool)

    @abstractmethod
    def prepare(self, columns: Tensor) -> Prepared:
        """`columns` is (3 or 4, N) float32 on the model's device: `in_view`, N over 0."""

    @abstractmethod
    def interpret(self, prepared: Prepared, outputs: tuple[Tensor, ...]) -> Look: ...
