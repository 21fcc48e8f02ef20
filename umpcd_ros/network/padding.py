"""Sets a sweep's inputs in tensors of a fixed size, which is all that a CUDA graph can take."""

from collections.abc import Mapping

from torch import Tensor

from umpcd_ros.network.cells import LEVELS
from umpcd_ros.network.pillars import WINDOW

# The first holds a 64-beam sweep of a harbour, with half as much again to spare.
EDGE_CAPACITIES = tuple(
    {
        **{f"cells{level}": times * 6144 >> level for level in range(LEVELS - 1)},
        f"cells{LEVELS - 1}": times * WINDOW,
        "window_count": times,
        "window_size": WINDOW,
    }
    for times in (1, 4, 16)
)


def copy_into(inputs: Mapping[str, Tensor], padded: Mapping[str, Tensor]) -> None:
    for name, tensor in inputs.items():
        padded[name][tuple(map(slice, tensor.shape))] = tensor


def pad_edge(inputs: Mapping[str, Tensor], padded: Mapping[str, Tensor]) -> None:
    """Zeros are empty water, but seats are numbered across windows, which have grown longer."""
    size, padded_size = inputs["windows"].shape[1], padded["windows"].shape[1]
    seats = inputs["seats"]
    copy_into({**inputs, "seats": seats + seats // size * (padded_size - size)}, padded)
