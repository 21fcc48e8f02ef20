"""Fills in what a `paper` recipe leaves to the data: its anchors and its intensity's scale."""

from typing import Any

import numpy as np

from umpcd_ros.datasets.frame import Dataset
from umpcd_ros.errors import InputError
from umpcd_ros.network.architectures import Architecture, EnsembleArchitecture
from umpcd_ros.network.paper.architecture import Anchor, PaperArchitecture
from umpcd_ros.records import Floats
from umpcd_ros.training.recipe import Recipe

_MOST_FRAMES = 1000
_SWEEPS_A_STEP = 6  # the paper's; `edge`'s 16 whole sweeps would not fit in a GPU's memory


def settled(recipe: Recipe, data: Dataset, start: Architecture | None) -> Recipe:
    """Weights that are taken over from `start` keep their anchors."""
    whole, paper = recipe.architecture, _paper_in(recipe.architecture)
    if paper is None:
        return recipe
    earlier = _paper_in(start)
    filled: dict[str, Any] = {"anchors": paper.anchors or (earlier.anchors if earlier else ())}
    if not filled["anchors"] or paper.intensity == "measured":
        boxes, labels, brightest = _sampled(data)
        filled["anchors"] = filled["anchors"] or _anchors(boxes, labels)
        if paper.intensity == "measured":
            filled["intensity"] = brightest or "ignored"
    paper, members = paper.model_copy(update=filled), 1
    if isinstance(whole, EnsembleArchitecture):
        whole, members = whole.model_copy(update={"member": paper}), whole.members
    else:
        whole = paper
    usual = not recipe.collage and "batch" not in recipe.model_fields_set
    batch = members * _SWEEPS_A_STEP if usual else recipe.batch
    return recipe.model_copy(update={"architecture": whole, "batch": batch})


def _paper_in(architecture: Architecture | None) -> PaperArchitecture | None:
    if isinstance(architecture, EnsembleArchitecture):
        architecture = architecture.member
    return architecture if isinstance(architecture, PaperArchitecture) else None


def _sampled(data: Dataset) -> tuple[Floats, Floats, float]:
    """Boxes, their labels, and the median of the frames' 99th percentile of intensity, or 0."""
    boxes, labels, bright = [], [], []
    for index in range(0, len(data), -(-len(data) // _MOST_FRAMES)):
        frame = data[index]
        boxes.append(frame.boxes)
        labels.append(frame.labels)
        readings = frame.points[:, 3:]
        if (readings > 0).any():
            bright.append(np.percentile(readings[np.isfinite(readings)], 99))
    return np.vstack(boxes), np.hstack(labels), float(np.median(bright)) if bright else 0.0


def _anchors(boxes: Floats, labels: Floats) -> tuple[Anchor, ...]:
    """Each class's median box, with its longer side as the length."""
    if not len(boxes):
        raise InputError("too few frames have a box to take anchors from; list some in the recipe")
    sides = np.sort(boxes[:, 3:5])[:, ::-1]
    table = np.column_stack([sides, boxes[:, 5], boxes[:, 2] - boxes[:, 5] / 2]).astype(float)
    medians = [np.median(table[labels == label], axis=0).round(2) for label in np.unique(labels)]
    return tuple(Anchor(size=each[:3].clip(0.1).tolist(), bottom=each[3]) for each in medians)
