"""What is wrong with a data set, before hours are spent training on it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from umpcd_ros.datasets.conventions import likely_misreading
from umpcd_ros.datasets.folders import FolderDataset
from umpcd_ros.datasets.frame import owned_returns
from umpcd_ros.datasets.parts import Part
from umpcd_ros.errors import InputError
from umpcd_ros.geometry.boxes import bev_iou

_NAMED = 10  # examples of each fault
_SAMPLE = 100  # frames on which conventions are tried
_TWINS_IOU = 0.7


@dataclass(frozen=True)
class Findings:
    facts: list[str]
    faults: list[str]


def check(part: Part, progress: Callable[[range], Iterable[int]] = iter) -> Findings:
    unreadable, empty, twins, in_degrees, with_boxes = [], [], [], [], []
    counts = np.zeros(len(part.classes), dtype=int)
    for index in progress(range(len(part))):
        try:
            frame = part[index]
            if frame.camera:
                frame.camera.read()
        except (InputError, OSError) as error:
            unreadable.append(str(error))
            continue
        with_boxes += [index] * bool(len(frame.boxes))
        counts += np.bincount(frame.labels, minlength=len(counts))
        doubled = np.tril(bev_iou(frame.boxes, frame.boxes) > _TWINS_IOU, -1)
        for row, returns in enumerate(owned_returns(frame)):
            x, y, *_, yaw = frame.boxes[row]
            kind = part.classes[frame.labels[row]]
            where = f"frame {frame.name}, box {row + 1} ({kind} at {x:.1f}, {y:.1f})"
            empty += [where] * (not len(returns))
            twins += [where] * bool(doubled[row].any())
            in_degrees += [where] * bool(abs(yaw) > 2.5 * np.pi + 0.1)

    by_class = ", ".join(f"{n:,} {name}" for name, n in zip(part.classes, counts, strict=True))
    facts = [f"{len(part):,} labelled frames, with {by_class}"]
    faults = [
        *_listed("Frames that cannot be read", unreadable),
        *_listed("Boxes with no points in them", empty),
        *_listed("Boxes that repeat another", twins),
        *_listed("Boxes with a yaw of more than a turn (degrees, not radians?)", in_degrees),
    ]
    if isinstance(part.whole, FolderDataset):
        facts.insert(0, f"Labels read as {' and '.join(part.whole.format_names)}")
        if part.whole.unlabelled:
            facts.append(f"{part.whole.unlabelled:,} more sweeps are not labelled, and not used")
        faults += _listed("Label files with no point file", part.whole.labels_without_points)
    if with_boxes and (
        misfit := likely_misreading(part.at(np.array(with_boxes)).thinned(_SAMPLE).frames())
    ):
        faults.append(
            f"Likely a wrong convention: {'; '.join(misfit.causes)}. Undoing that raises the "
            f"boxes' fit to the points from {misfit.fit:.2f} to {misfit.better_fit:.2f}. "
            "docs/datasets.md says how each layout is read."
        )
    return Findings(facts, faults)


def _listed(title: str, cases: Sequence[object]) -> list[str]:
    more = [f"and {len(cases) - _NAMED:,} more"] * (len(cases) > _NAMED)
    lines = [f"{title}: {len(cases):,}", *map(str, cases[:_NAMED]), *more]
    return ["\n  ".join(lines)] if cases else []
