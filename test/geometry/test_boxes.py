import math

import numpy as np
import pytest

from umpcd_ros.geometry.boxes import bev_iou, footprints, iou_3d, points_in_boxes, wrap_yaw


def test_a_square_and_its_eighth_turn_share_an_octagon():
    square, turned = np.array([[5, 2, 0, 2, 2, 1, 0.0]]), np.array([[5, 2, 0, 2, 2, 1, np.pi / 4]])
    assert bev_iou(square, turned)[0, 0] == pytest.approx(1 / math.sqrt(2))


def test_volumes_overlap_by_their_shared_height():
    low, high = np.array([[0, 0, 0, 4, 2, 2, 0.3]]), np.array([[0, 0, 1, 4, 2, 2, 0.3]])
    assert iou_3d(low, high)[0, 0] == pytest.approx(1 / 3)


def test_yaw_turns_anticlockwise():
    box = np.array([[10, 0, 0, 8, 1, 1, math.radians(30)]])
    points = np.array([[13, math.sqrt(3), 0], [13, -math.sqrt(3), 0]])
    assert points_in_boxes(points, box).tolist() == [[True, False]]
    assert footprints(box)[0, 0] == pytest.approx([10 + 12**0.5 - 0.25, 2 + 0.75**0.5 / 2])


def test_bow_and_stern_are_alike():
    assert wrap_yaw(np.array([0.2 + np.pi, -0.2 - 3 * np.pi])) == pytest.approx([0.2, -0.2])
