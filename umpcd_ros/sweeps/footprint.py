"""The own boat's outline, as a mask over points."""

import numpy as np
import shapely

from umpcd_ros.records import Floats, Mask
from umpcd_ros.sweeps.rigid import move_points

_CELLS = 512  # along each side: an edge is placed to a thousandth of the boat's length


class Footprint:
    """Rasterised once, since half a sweep can lie on the own boat, and a look-up is cheap."""

    def __init__(self, outline: shapely.Polygon, height: float) -> None:
        self.outline = outline
        low, high = np.reshape(outline.bounds, (2, 2))
        cell = (high - low) / _CELLS
        x, y = (low + (np.arange(_CELLS)[:, None] + 0.5) * cell).T
        self._inside = shapely.contains_xy(outline, x[:, None], y).ravel()
        self._to_cells = np.diag([*(1 / cell), 1, 1])
        self._to_cells[:3, 3] = *(-low / cell), -height

    def covers(self, points: Floats, mount: Floats) -> Mask:
        """`mount` is the pose of the points' frame in the outline's."""
        x, y, above = move_points(points[:, :3], self._to_cells @ mount).T
        covered = (x >= 0) & (x < _CELLS) & (y >= 0) & (y < _CELLS) & (above <= 0)
        near = np.flatnonzero(covered)
        cells = x.take(near).astype(np.intp) * _CELLS + y.take(near).astype(np.intp)
        covered[near] = self._inside.take(cells)
        return covered
