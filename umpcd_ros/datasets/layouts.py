"""Finds the sequences under a folder, and tells from their files how they are labelled."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from umpcd_ros.datasets.json_labels import SEEPERSEA, SUSTECH
from umpcd_ros.datasets.labels import LabelFormat, class_name
from umpcd_ros.datasets.text_labels import KITTI, KITTI_NAMES, THAMES, UNIFIED, rows
from umpcd_ros.recordings.point_files import SUFFIXES as POINT_SUFFIXES
from umpcd_ros.recordings.point_files import natural_key

POINT_FOLDERS = ("velodyne", "point_clouds", "points", "lidar")
# SeePerSea's JSON comes before its KITTI copy, which holds only what the camera sees.
LABEL_FOLDERS: tuple[str, ...] = ("annotations", "label", "labels", "label_2", "kitti_label")
IMAGE_FOLDERS = ("undist_images/cam_front", "image", "images", "image_2")
LABEL_SUFFIXES = (".json", ".txt")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")


@dataclass(frozen=True)
class Sequence:
    """A folder of point files beside a folder of label files with the same names."""

    folder: Path
    points: Path
    labels: Path | None
    calibrations: Path | None
    images: Path | None


def find_sequences(root: Path, label_folders: Iterable[str]) -> Iterator[Sequence]:
    visited = set()
    for name, children, _ in os.walk(root, followlinks=True):
        folder = Path(name)
        if folder.resolve() in visited:  # a link back up
            children.clear()
            continue
        visited.add(folder.resolve())
        shown = (each for each in sorted(children) if not each.startswith((".", "__")))
        children[:] = sorted(shown, key=lambda each: natural_key(Path(each)))
        if points := _first_with(folder, POINT_FOLDERS, POINT_SUFFIXES):
            children.clear()
            labels = _first_with(folder, label_folders, LABEL_SUFFIXES)
            calibrations = _first_with(folder, ["calib"], (".txt",))
            images = _first_with(folder, IMAGE_FOLDERS, IMAGE_SUFFIXES)
            yield Sequence(folder, points, labels, calibrations, images)


def listing(folder: Path | None, suffixes: tuple[str, ...]) -> dict[str, str]:
    """File names by their stems."""
    names = sorted(_files(folder, suffixes), reverse=True) if folder else []
    return {name.rpartition(".")[0]: name for name in names}


def child(folder: Path, relative: str) -> Path | None:
    """Whatever its letter case."""
    for step in relative.split("/"):
        found = [each for each in folder.glob("*") if each.name.lower() == step.lower()]
        if not found:
            return None
        folder = min(found)
    return folder


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def label_format(folder_name: str, files: Iterable[Path]) -> LabelFormat:
    """By the first object in the files, as the same folder names serve several formats."""
    blank = THAMES if folder_name == "label_2" else UNIFIED if folder_name == "labels" else KITTI
    for path in files:
        text = read_text(path)
        if path.suffix.lower() == ".json":
            blank = SEEPERSEA
            if text.strip():
                return SUSTECH if text.lstrip().startswith("[") else SEEPERSEA
        for _, cells in rows(text):
            kind = class_name(cells[0])
            if re.match(r"[-+.\d]", cells[0]):
                return UNIFIED
            if kind in KITTI_NAMES or folder_name == "kitti_label":
                return KITTI
            if kind != "dontcare":
                return THAMES
    return blank


def _first_with(folder: Path, names: Iterable[str], suffixes: tuple[str, ...]) -> Path | None:
    found = (child(folder, name) for name in names)
    return next((f for f in found if f and f.is_dir() and any(_files(f, suffixes))), None)


def _files(folder: Path, suffixes: tuple[str, ...]) -> Iterator[str]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.lower().endswith(suffixes) and not entry.name.startswith("."):
                yield entry.name
