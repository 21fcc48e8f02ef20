"""A labelled sweep, and what every data set offers."""

from dataclasses import dataclass
from typing import Protocol

from umpcd_ros.records import Floats, Integers


@dataclass(frozen=True)
class Frame:
    name: str
    points: Floats  # (N, 3), or (N, 4) with intensity
    boxes: Floats  # (B, 7): x, y, z, length, width, height, yaw
    labels: Integers  # (B,): indices into the data set's classes
    sensor: str = ""
    surfaces: Integers | None = None  # (N,) of `Surface`; None where boxes are the only labels
    owners: Integers | None = None  # (N,): the box that each return came from, or -1


class Dataset(Protocol):
    """Frames are read on demand, so memory does not grow with their number."""

    @property
    def classes(self) -> tuple[str, ...]: ...

    def __len__(self) -> int: ...

    def __getitem__(self, index: int) -> Frame: ...
