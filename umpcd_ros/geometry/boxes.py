"""Upright boxes, as rows of x, y, z, length, width, height, yaw."""

import numpy as np
import shapely

from umpcd_ros.records import Floats, Mask

_CORNER_SIGNS = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) / 2


def wrap_yaw(yaw: Floats) -> Floats:
    """Into [-pi/2, pi/2): a hull's yaw is known modulo pi."""
    return (yaw + np.pi / 2) % np.pi - np.pi / 2


def turn(xy: Floats, angle: Floats | float) -> Floats:
    """Rotate vectors (..., 2) anticlockwise; `turn(offset, -yaw)` is along and across a hull."""
    cos, sin = np.cos(angle), np.sin(angle)
    x, y = xy[..., 0], xy[..., 1]
    return np.stack([cos * x - sin * y, sin * x + cos * y], axis=-1)


def footprints(boxes: Floats) -> Floats:
    """Bird's-eye corners (N, 4, 2), anticlockwise."""
    return boxes[:, None, :2] + turn(_CORNER_SIGNS * boxes[:, None, 3:5], boxes[:, None, 6])


def points_in_boxes(points: Floats, boxes: Floats, margin: float = 0.0) -> Mask:
    """(boxes, points): which points lie in each box grown by `margin` on every side."""
    inside = np.zeros((len(boxes), len(points)), dtype=bool)
    for row, box in zip(inside, boxes, strict=True):
        offset = points[:, :3] - box[:3]
        offset[:, :2] = turn(offset[:, :2], -box[6])
        row[:] = (np.abs(offset) <= box[3:6] / 2 + margin).all(axis=1)
    return inside


def shared_area(first: Floats, second: Floats) -> Floats:
    """Bird's-eye intersection areas (N, M)."""
    reach = np.hypot(first[:, 3], first[:, 4])[:, None] + np.hypot(second[:, 3], second[:, 4])
    apart = np.linalg.norm(first[:, None, :2] - second[:, :2], axis=-1)
    rows, columns = np.nonzero(apart < reach / 2)
    area = np.zeros(apart.shape)
    area[rows, columns] = shapely.area(
        shapely.intersection(
            shapely.polygons(footprints(first[rows])), shapely.polygons(footprints(second[columns]))
        )
    )
    return area


def bev_iou(first: Floats, second: Floats) -> Floats:
    """Bird's-eye intersection over union (N, M)."""
    return _over_union(shared_area(first, second), first[:, 3:5], second[:, 3:5])


def iou_3d(first: Floats, second: Floats) -> Floats:
    """Intersection over union of the volumes (N, M)."""
    top = np.minimum((first[:, 2] + first[:, 5] / 2)[:, None], second[:, 2] + second[:, 5] / 2)
    bottom = np.maximum((first[:, 2] - first[:, 5] / 2)[:, None], second[:, 2] - second[:, 5] / 2)
    shared = shared_area(first, second) * np.maximum(top - bottom, 0)
    return _over_union(shared, first[:, 3:6], second[:, 3:6])


def _over_union(shared: Floats, first_sizes: Floats, second_sizes: Floats) -> Floats:
    union = first_sizes.prod(axis=1)[:, None] + second_sizes.prod(axis=1) - shared
    return shared / np.maximum(union, 1e-12)
