"""Files of one sweep each, and runs of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from umpcd_ros.errors import InputError
from umpcd_ros.events import SECOND, Origin, Sweep, Transform, UnreadableSweep
from umpcd_ros.recordings.extras import MissingReaderError, require
from umpcd_ros.recordings.pcd import read_pcd
from umpcd_ros.recordings.poses import read_poses
from umpcd_ros.recordings.raw_points import read_raw
from umpcd_ros.recordings.recording import Part, Reading, Selection, printable
from umpcd_ros.recordings.storage.base import MALFORMED
from umpcd_ros.sweeps.decode import decode_array

SUFFIXES = (".pcd", ".bin", ".npy", ".ply")
TOPIC = "/points"
FRAME_ID = "lidar"

_NUMBER = re.compile(r"([0-9]{9,}\.[0-9]+|[0-9]+)")  # only a Unix time has decimals
_MOST_COLUMNS = 32


class PointFiles(Part):
    def __init__(self, paths: Sequence[Path], selection: Selection) -> None:
        super().__init__(str(paths[0] if len(paths) == 1 else paths[0].parent), selection)
        self._paths = paths
        self._poses = read_poses(selection.poses, len(paths)) if selection.poses else []
        self.cloud_topics = (TOPIC,)

    def _read(self) -> Iterator[Reading]:
        period, window = round(self.selection.sweep_period * SECOND), self.selection.window(0)
        chosen = [index for index in range(len(self._paths)) if index * period in window]
        for done, index in enumerate(chosen):
            if self._take(TOPIC) is None:
                continue
            self.progress = done / len(chosen)
            path, time = self._paths[index], index * period
            if self._poses:
                yield Transform("odom", FRAME_ID, *self._poses[index], stamp=time, arrival=time)
            origin = Origin(printable(path.name), TOPIC, FRAME_ID, arrival=time)
            try:
                sweep = read_sweep(path, self.selection.record_bytes)
            except MissingReaderError:
                raise
            except InputError as error:
                yield UnreadableSweep(origin, printable(str(error)))
            else:
                yield replace(sweep, origin=origin)


def natural_key(path: Path) -> list[Any]:
    """2.pcd comes before 10.pcd."""
    pieces = _NUMBER.split(path.name.lower())
    return [Decimal(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def list_files(folder: Path) -> list[Path]:
    """In natural order, without the hidden files that macOS leaves beside each."""
    shown = (path for path in folder.iterdir() if path.name[0] != "." and not path.is_dir())
    return sorted(sorted(shown), key=natural_key)


def list_point_files(folder: Path) -> list[Path]:
    return [path for path in list_files(folder) if path.suffix.lower() in SUFFIXES]


def read_sweep(path: Path, record_bytes: int | None = None) -> Sweep:
    sweep = decode_array(read_array(path, record_bytes), Origin(path.name))
    if isinstance(sweep, UnreadableSweep):
        raise InputError(f"{path}: {sweep.reason}")
    return sweep


def read_array(path: Path, record_bytes: int | None = None) -> NDArray[Any]:
    """The points as they are stored: a structured array, or rows of x, y, z and more."""
    suffix = path.suffix.lower()
    try:
        if suffix == ".bin":
            return read_raw(path, record_bytes)
        if suffix not in SUFFIXES:
            raise InputError(f"not a point file: those end in {', '.join(SUFFIXES)}")
        return {".pcd": read_pcd, ".npy": _read_npy, ".ply": _read_ply}[suffix](path)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error
    except (OSError, EOFError, RuntimeError, *MALFORMED) as error:
        cause = " ".join(str(error).split())[:160]
        raise InputError(f"{path}: not a whole {suffix} file ({cause})") from error


def _read_npy(path: Path) -> NDArray[Any]:
    array = np.lib.format.open_memmap(path, mode="r")
    if array.ndim > 1 and not array.dtype.names and array.shape[-1] > _MOST_COLUMNS:
        raise InputError(f"has the shape {array.shape}; save it with a row to a point, as N x 3")
    return array


def _read_ply(path: Path) -> NDArray[Any]:
    with path.open("rb") as file:
        loaded = require("trimesh.exchange.ply", "PLY").load_ply(file, skip_materials=True)
    vertices = loaded["metadata"]["_ply_raw"]["vertex"]
    if not vertices["length"]:
        return np.empty((0, 3))
    names = list(vertices["properties"])
    columns = [np.ravel(vertices["data"][name]) for name in names]
    points = np.rec.fromarrays(columns, [(n, c.dtype) for n, c in zip(names, columns, strict=True)])
    if len(points) != vertices["length"]:
        raise InputError(f"has {len(points):,} points, but its header says {vertices['length']:,}")
    return points
