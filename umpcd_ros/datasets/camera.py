"""A camera beside the LiDAR, from a KITTI calibration file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from umpcd_ros.datasets.labels import numbers
from umpcd_ros.datasets.text_labels import rows
from umpcd_ros.errors import InputError
from umpcd_ros.geometry.boxes import footprints
from umpcd_ros.records import Floats, Mask

_SHAPES = {"P2": (3, 4), "R0_rect": (3, 3), "Tr_velo_to_cam": (3, 4)}
_NEAREST = 0.1  # metres in front of the lens
# Corners 0 to 3 are the floor and 4 to 7 the top.
_EDGES = np.array([(i, (i + 1) % 4) for i in range(4)])
_EDGES = np.concatenate([_EDGES, _EDGES + 4, [(i, i + 4) for i in range(4)]])


@dataclass(frozen=True)
class Camera:
    projection: Floats  # (3, 4), from the rectified frame to pixels
    from_lidar: Floats  # (4, 4), into the rectified frame
    size: tuple[float, float]  # width and height in pixels

    @property
    def has_lens(self) -> bool:
        """False for a file that only says how the label frame lies."""
        return bool(self.projection.any())

    def to_camera(self, points: Floats) -> Floats:
        return _moved(points, self.from_lidar)

    def to_lidar(self, points: Floats) -> Floats:
        return _moved(points, np.linalg.inv(self.from_lidar))

    def pixels(self, points: Floats) -> Floats:
        """(..., 2); NaN behind the lens."""
        rays = _moved(self.to_camera(points), self.projection)
        return rays[..., :2] / np.where(rays[..., 2:] > _NEAREST / 2, rays[..., 2:], np.nan)

    def sees(self, points: Floats) -> Mask:
        """Between the image's left and right edges: a tall ship alongside is still in view."""
        columns = self.pixels(points)[..., 0]
        return (columns >= 0) & (columns < self.size[0])

    def edges(self, boxes: Floats) -> Floats:
        """Each box's edges in pixels (B, 12, 2, 2), cut at the lens; NaN for one behind it."""
        corners = np.empty((len(boxes), 8, 3))
        corners[..., :2] = np.tile(footprints(boxes), (1, 2, 1))
        corners[..., 2] = boxes[:, 2:3] + boxes[:, 5:6] * np.repeat([-0.5, 0.5], 4)
        ends = corners[:, _EDGES]
        depth = _moved(self.to_camera(ends), self.projection)[..., 2:]
        other_end, other_depth = ends[:, :, ::-1], depth[:, :, ::-1]
        crosses = (depth < _NEAREST) & (other_depth > _NEAREST)
        share = np.where(crosses, _NEAREST - depth, 0) / np.where(crosses, other_depth - depth, 1)
        return self.pixels(ends + share * (other_end - ends))

    def outlines(self, boxes: Floats) -> Floats:
        """Left, top, right and bottom of each box within the image (B, 4); NaN for one outside."""
        corners = self.edges(boxes).reshape(len(boxes), 24, 2)
        low = np.clip(np.fmin.reduce(corners, axis=1), 0, self.size)
        high = np.clip(np.fmax.reduce(corners, axis=1), 0, self.size)
        return np.where((high > low).all(axis=1)[:, None], np.hstack([low, high]), np.nan)

    def text(self) -> str:
        matrices = dict.fromkeys(("P0", "P1", "P2", "P3"), self.projection)
        matrices |= {"R0_rect": np.eye(3), "Tr_velo_to_cam": self.from_lidar[:3]}
        return "".join(
            f"{name}: {' '.join(map(repr, matrix.ravel().tolist()))}\n"
            for name, matrix in matrices.items()
        )


# KITTI's axes (right, down, forward), for writing labels of a LiDAR that had no camera.
NO_CAMERA = Camera(
    np.zeros((3, 4)), np.array([[0.0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0], [0, 0, 0, 1]]), (0, 0)
)


@dataclass(frozen=True)
class CameraFiles:
    """Read only when needed, so that work on the points alone never fails for a camera's sake."""

    calibration: Path | None
    image: Path | None
    bounds_labels: bool = False  # only what the camera sees was labelled

    def read(self) -> Camera:
        return _read_camera(self.calibration, self.image) if self.calibration else NO_CAMERA


def _read_camera(path: Path, image: Path | None) -> Camera:
    text = path.read_text(encoding="utf-8-sig", errors="replace").replace(":", " ")
    lines = {cells[0].lower(): (number, cells[1:]) for number, cells in rows(text)}
    matrices = []
    for name, (height, width) in _SHAPES.items():
        if name.lower() not in lines:
            raise InputError(f"{path}: no {name} line; KITTI calibration has {', '.join(_SHAPES)}")
        number, cells = lines[name.lower()]
        where = f"{path}, line {number}"
        if len(cells) != height * width:
            raise InputError(f"{where}: {name} needs {height * width} numbers, not {len(cells)}")
        matrix = np.eye(4)
        matrix[:height, :width] = np.reshape(numbers(cells, where), (height, width))
        matrices.append(matrix)
    projection, from_lidar = matrices[0][:3], matrices[1] @ matrices[2]
    if abs(np.linalg.det(from_lidar) - 1) > 0.1:
        raise InputError(f"{path}: R0_rect and Tr_velo_to_cam do not make a rotation and a shift")
    if image is None:  # the principal point is near the middle
        return Camera(projection, from_lidar, (2 * projection[0, 2], 2 * projection[1, 2]))
    from PIL import Image

    with Image.open(image) as picture:
        return Camera(projection, from_lidar, picture.size)


def _moved(points: Floats, matrix: Floats) -> Floats:
    return points[..., :3] @ matrix[:3, :3].T + matrix[:3, 3]
