"""The project's own data set: `dataset.yaml`, and one NumPy archive a frame under `frames/`."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import yaml

from umpcd_ros.datasets.frame import Frame
from umpcd_ros.errors import InputError

FORMAT = 1
MANIFEST = "dataset.yaml"


class NativeDataset:
    def __init__(self, folder: Path) -> None:
        try:
            manifest = yaml.safe_load((folder / MANIFEST).read_bytes())
            version, classes = manifest["format"], manifest["classes"]
        except (OSError, yaml.YAMLError, KeyError, TypeError) as error:
            raise InputError(f"{folder}: no readable {MANIFEST} with format and classes") from error
        if version != FORMAT:
            raise InputError(f"{folder}: data set format {version} needs a newer umpcd_ros")
        self.folder = self.source = folder
        self.unlabelled = 0
        self.classes: tuple[str, ...] = tuple(classes)
        self.names = sorted(path.stem for path in (folder / "frames").glob("*.npz"))

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> Frame:
        path = frame_path(self.folder, self.names[index])
        try:
            with np.load(path) as stored:
                return Frame(
                    name=path.stem,
                    points=stored["points"],
                    boxes=stored["boxes"],
                    labels=stored["labels"],
                    sensor=str(stored["sensor"]),
                    surfaces=stored.get("surfaces"),
                    owners=stored.get("owners"),
                )
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(f"{path}: damaged frame ({error}); delete or remake it") from error


def frame_path(folder: Path, name: str) -> Path:
    return folder / "frames" / f"{name}.npz"


def write_manifest(folder: Path, classes: Sequence[str], origin: Mapping[str, object]) -> None:
    (folder / "frames").mkdir(parents=True, exist_ok=True)
    manifest = {"format": FORMAT, "classes": list(classes), "origin": dict(origin)}
    (folder / MANIFEST).write_text(yaml.safe_dump(manifest, sort_keys=False), encoding="utf-8")


def write_frame(folder: Path, frame: Frame) -> None:
    """Renamed into place, so that a reader never sees half a frame."""
    arrays = {
        "points": frame.points.astype(np.float32),
        "boxes": frame.boxes.astype(np.float32),
        "labels": frame.labels.astype(np.int16),
        "sensor": np.array(frame.sensor),
    }
    if frame.surfaces is not None:
        arrays["surfaces"] = frame.surfaces.astype(np.int8)
    if frame.owners is not None:
        arrays["owners"] = frame.owners.astype(np.int16)
    path = frame_path(folder, frame.name)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        np.savez(file, **arrays)  # type: ignore[arg-type]
    partial.replace(path)
