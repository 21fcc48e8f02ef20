"""A model's classes in a data set's terms: any boat is a `ship`, and a ship has a size class."""

from collections.abc import Mapping, Sequence

import numpy as np

from umpcd_ros.datasets.labels import NOT_BOATS, THAMES_CLASSES, class_by_length, class_name
from umpcd_ros.errors import InputError
from umpcd_ros.records import Floats, Mask

_BY_LENGTH = "a size class by its length"


class ClassMap:
    def __init__(
        self, model: Sequence[str], dataset: Sequence[str], given: Mapping[str, str] | None = None
    ) -> None:
        given = {class_name(ours): class_name(theirs) for ours, theirs in (given or {}).items()}
        for ours, theirs in given.items():
            if ours not in model or theirs not in dataset:
                raise InputError(
                    f"--map {ours}={theirs}: name one of the model's classes ({', '.join(model)}), "
                    f"then one of the data set's ({', '.join(dataset)})"
                )
        self.model, self.dataset = tuple(model), tuple(dataset)
        self._targets = [given.get(name) or _counterpart(name, dataset) for name in model]
        if model and not any(self._targets):
            raise InputError(
                f"none of the model's classes ({', '.join(model)}) is one of the data set's "
                f"({', '.join(dataset)}); pair them with --map OURS=THEIRS"
            )

    def __call__(self, probabilities: Floats, boxes: Floats) -> Floats:
        """(K, model's classes) to (K, data set's classes)."""
        mapped = np.zeros((len(boxes), len(self.dataset)))
        for column, target in zip(probabilities.T, self._targets, strict=True):
            if target == _BY_LENGTH:
                sizes = [self.dataset.index(class_by_length(length)) for length in boxes[:, 3]]
                mapped[np.arange(len(boxes)), np.array(sizes, dtype=int)] += column
            elif target:
                mapped[:, self.dataset.index(target)] += column
        return mapped

    def labelled(self, probabilities: Floats) -> Mask:
        """Which detections are of a kind that the data set labels at all."""
        known = np.array([target is not None for target in self._targets], dtype=bool)
        return known[probabilities.argmax(axis=1)] if len(probabilities) else np.zeros(0, bool)

    def notes(self) -> list[str]:
        return [
            f"{name} counts as {target}." if target else f"{name} is not labelled here: left out."
            for name, target in zip(self.model, self._targets, strict=True)
            if name != target
        ]


def _counterpart(name: str, dataset: Sequence[str]) -> str | None:
    if name in dataset:
        return name
    boats = [each for each in dataset if each not in NOT_BOATS]
    if name in NOT_BOATS:
        return None
    if len(boats) == 1:
        return boats[0]
    return _BY_LENGTH if set(THAMES_CLASSES) <= set(boats) else None
