from types import SimpleNamespace

import numpy as np
import pytest
from pypcd4 import PointCloud

from benchmarks.real_water import DATA, every_fourth_ring, judge

LABEL = {
    "source": "0.pcd",
    "boats": [{"center": [x, 0], "size": [10, 3], "yaw": 0} for x in (20, 40)],
    "unsure": [[[0, 10], [9, 10], [9, 20], [0, 20]]],
}


def said(x, y=0, label="medium_boat"):
    return SimpleNamespace(label=label, center=(x, y, 0), size=(10, 3, 2), yaw=np.pi)


def test_the_scoring_rule():
    # Shifts of 5 m and 5.5 m give IoU 0.333 and 0.290.
    found, second, too_far = said(25), said(20), said(45.5)
    unsure, buoy = said(5, 15), said(40, label="buoy")
    judged = judge(LABEL, np.empty((0, 3)), (found, second, too_far, unsure, buoy))
    assert judged.ious == pytest.approx([1 / 3, 0])
    assert judged.false == [second, too_far]


@pytest.mark.skipif(not DATA.exists(), reason="the Busan sweeps are not part of the project")
def test_rings_are_told_by_elevation():
    path = DATA / "busan/0000.pcd"
    points = PointCloud.from_path(path).numpy(("x", "y", "z"))
    rings, returned = np.arange(len(points)) // (len(points) // 64), points.any(axis=1)
    chosen = every_fourth_ring(path, 1)(points[returned])
    assert (chosen == (rings[returned] % 4 == 1)).all()
