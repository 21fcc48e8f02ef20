"""Where training frames come from, all in the model's own classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from umpcd_ros.datasets.frame import Dataset, Frame
from umpcd_ros.simulation.afloat import CLASSES

UNTAUGHT = -2  # the label of an object that teaches only that it is solid
_FIRST_SEED = 5 * 10**10  # beyond those of `umpcd simulate`


@dataclass(frozen=True)
class Joined:
    """Several data sets as one, with the classes of all of them."""

    parts: Sequence[Dataset]
    classes: tuple[str, ...]

    def __len__(self) -> int:
        return sum(len(part) for part in self.parts)

    def __getitem__(self, index: int) -> Frame:
        for part in self.parts:
            if index < len(part):
                frame = part[index]
                renumbered = np.array([self.classes.index(name) for name in part.classes], int)
                return replace(frame, labels=renumbered[frame.labels])
            index -= len(part)
        raise IndexError(index)


def all_classes(parts: Sequence[Dataset]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for part in parts for name in part.classes))


def simulated(seed: int, classes: Sequence[str]) -> Frame:
    """A fresh sweep to mix with frames that have boxes alone, and so cannot say what is water.

    Other classes come with another way of drawing boxes, which these must not contradict.
    """
    from umpcd_ros.simulation.scenes import simulate_frame

    frame = simulate_frame(_FIRST_SEED + seed)
    renumbered = [classes.index(name) if name in classes else UNTAUGHT for name in CLASSES]
    if UNTAUGHT in renumbered[:-1]:
        renumbered = [UNTAUGHT] * len(CLASSES)
    return replace(frame, labels=np.array(renumbered)[frame.labels])
