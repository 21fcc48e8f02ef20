"""One way to open any data set. `docs/datasets.md` has the layouts."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from umpcd_ros.datasets.folders import FolderDataset
from umpcd_ros.datasets.layouts import child
from umpcd_ros.datasets.native import MANIFEST, NativeDataset
from umpcd_ros.datasets.parts import Part, listed_dataset, listed_rows, split_by_runs
from umpcd_ros.errors import InputError

Purpose = Literal["training", "validation", "all"]
Whole = NativeDataset | FolderDataset
_PART_NAMES = {
    "training": ("training", "train"),
    "validation": ("validation", "val", "valid", "testing", "test"),
}


def open_dataset(path: Path | str, purpose: Purpose = "training") -> Part:
    """A folder, one of its label folders, or a list of its frames.

    A folder with parts of its own, as Thames's training/ and testing/, gives the one for `purpose`.
    """
    path = Path(path)
    whole = _open_whole(listed_dataset(path) if path.is_file() else path)
    if path.is_file():
        part = _listed(whole, path)
    else:
        part = _own_part(whole, path, purpose) or Part(whole, np.arange(len(whole)))
        if purpose == "validation" and not part.title and _own_part(whole, path, "training"):
            raise InputError(
                f"{path}: only its training part is labelled; make a validation part with "
                "`umpcd dataset split`, or name the training part itself"
            )
    if not len(part):
        raise InputError(f"{path}: no labelled frames")
    return replace(part, for_training=purpose == "training")


def training_and_validation(path: Path | str) -> tuple[Part, Part]:
    """The folder's own two parts if it has them; else a tenth is held back, by runs of frames."""
    training = open_dataset(path, "training")
    if isinstance(training.whole, FolderDataset) and training.title:
        validation = _own_part(training.whole, Path(path), "validation")
        if validation:
            return training, validation
    kept, held_back = split_by_runs(training.names)
    return training.at(kept), replace(training.at(held_back), for_training=False)


def _open_whole(folder: Path) -> Whole:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such data set")
    return NativeDataset(folder) if (folder / MANIFEST).exists() else FolderDataset(folder)


def _listed(whole: Whole, path: Path, title: str = "") -> Part:
    return Part(whole, listed_rows(path, whole.names, whole.unlabelled), title)


def _own_part(whole: Whole, folder: Path, purpose: Purpose) -> Part | None:
    if isinstance(whole, NativeDataset) or purpose == "all":
        return None
    for name in _PART_NAMES[purpose]:
        listed = child(folder, f"ImageSets/{name}.txt")
        if listed and (part := _listed(whole, listed, f"ImageSets/{listed.name}")):
            return part
    frames = whole.names
    for name in _PART_NAMES[purpose]:
        if rows := [
            row for row, frame in enumerate(frames) if name in frame.lower().split("/")[:-1]
        ]:
            return Part(whole, np.array(rows), f"{name}/")
    return None
