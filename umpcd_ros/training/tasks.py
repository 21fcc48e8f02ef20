"""Which targets and losses go with which network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from umpcd_ros.datasets.frame import Frame
from umpcd_ros.network.base import Network
from umpcd_ros.training import edge_task


@dataclass(frozen=True)
class Task:
    # Frames arrive augmented, with point labels, and cut to the network's view; none is empty.
    make_batch: Callable[[Any, Sequence[Frame]], Any]  # (network, frames); runs in a loader
    losses: Callable[[Any, Any], dict[str, Tensor]]  # (network, batch); the parts are summed
    learns_surfaces: bool = False  # whether it tells water and the own boat from what is solid


def task_for(network: Network) -> Task:
    return Task(edge_task.make_batch, edge_task.losses, learns_surfaces=True)
