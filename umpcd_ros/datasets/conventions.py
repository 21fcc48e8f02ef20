"""Whether labels would fit the points better if their axes, yaw or height were read otherwise."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from umpcd_ros.datasets.frame import Frame
from umpcd_ros.records import Floats

_MOST_BOXES_A_FRAME = 8
_MOST_POINTS_A_BOX = 300
_SLACK, _SHELL = 0.15, 0.8  # metres
_COST_OF_A_CHANGE = 0.04
_CLEARLY_BETTER = 0.05
_FEWEST_BOXES = 3

# Each is what the user is told, and the change that undoes it. The first changes nothing.
_AXES: dict[str, Callable[[float, float, float], tuple[float, float, float]]] = {
    "": lambda x, y, z: (x, y, z),
    "the y axis is mirrored": lambda x, y, z: (x, -y, z),
    "the x axis is mirrored": lambda x, y, z: (-x, y, z),
    "the x and y axes are swapped": lambda x, y, z: (y, x, z),
    "the axes are turned by half a turn": lambda x, y, z: (-x, -y, z),
    "the axes are turned a quarter turn left": lambda x, y, z: (y, -x, z),
    "the axes are turned a quarter turn right": lambda x, y, z: (-y, x, z),
    "the axes are a camera's (x right, y down, z forward)": lambda x, y, z: (z, -x, -y),
}
_YAWS: dict[str, Callable[[float], float]] = {
    "": lambda yaw: yaw,
    "yaw has the opposite sign": lambda yaw: -yaw,
    "yaw is a quarter turn off, or length and width are swapped": lambda yaw: yaw + np.pi / 2,
    "yaw is measured from the other axis (pi/2 - yaw)": lambda yaw: np.pi / 2 - yaw,
}
_LIFTS = {
    "": 0.0,
    "the boxes are half their height too low (is z the bottom?)": 0.5,
    "the boxes are half their height too high (is z the centre?)": -0.5,
}
_SIZES = {"": [0, 1, 2], "length and height are swapped": [2, 1, 0]}
_READINGS = list(product(_AXES, _YAWS, _SIZES, _LIFTS))


@dataclass(frozen=True)
class Misfit:
    causes: tuple[str, ...]
    fit: float  # of the labels as they are read, from 0 to 1
    better_fit: float


def likely_misreading(frames: Iterable[Frame]) -> Misfit | None:
    """A good box holds many points and cuts through none: few lie in a shell around it."""
    fits = []
    for frame in frames:
        if len(frame.points):
            tree = KDTree(frame.points[:, :2])
            boxes = frame.boxes[:: len(frame.boxes) // _MOST_BOXES_A_FRAME + 1]
            fits += [_fits(frame.points, tree, box) for box in boxes]
    fits = [each for each in fits if each.any()]
    if len(fits) < _FEWEST_BOXES:
        return None
    fit = np.mean(fits, axis=0)
    changes = np.array([sum(map(bool, reading)) for reading in _READINGS])
    best = int(np.argmax(fit - _COST_OF_A_CHANGE * changes))
    gains = np.array(fits)[:, best] - np.array(fits)[:, 0]
    # The best of many readings wins a little by chance.
    if gains.mean() < _CLEARLY_BETTER + 2 * gains.std() / np.sqrt(len(gains)):
        return None
    return Misfit(tuple(filter(None, _READINGS[best])), float(fit[0]), float(fit[best]))


def _fits(points: Floats, tree: KDTree, box: Floats) -> Floats:
    """For each of _READINGS."""
    x, y, z, *_, height, yaw = box.tolist()
    counts = np.zeros((2, len(_AXES), len(_YAWS), len(_SIZES), len(_LIFTS)))
    yaws = np.array([change(yaw) for change in _YAWS.values()])[:, None, None, None]
    halves = box[3:6][list(_SIZES.values())].T[:, :, None, None] / 2  # (3, sizes, 1, 1)
    middles = halves[2] * (1 + 2 * np.array(list(_LIFTS.values()))[:, None])
    for index, change in enumerate(_AXES.values()):
        floor = change(x, y, z - height / 2)
        near = tree.query_ball_point(floor[:2], np.linalg.norm(box[3:6]) / 2 + 2 * _SHELL)
        step = len(near) // _MOST_POINTS_A_BOX + 1
        dx, dy, dz = (points[near[::step], :3] - floor).T
        flat = (dx + 1j * dy) * np.exp(-1j * yaws)
        sideways = np.maximum(np.abs(flat.real) - halves[0], np.abs(flat.imag) - halves[1])
        beyond = np.maximum(sideways, np.abs(dz - middles) - halves[2])
        counts[:, index] = [step * (beyond <= reach).sum(axis=-1) for reach in (_SLACK, _SHELL)]
    inside, around = counts.reshape(2, -1)
    return inside / np.maximum(around, 1) * np.log1p(inside) / max(np.log1p(inside.max()), 1e-9)
