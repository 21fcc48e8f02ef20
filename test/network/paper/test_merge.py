import math

import numpy as np
import pytest
import torch

from umpcd_ros.network.paper import anchors
from umpcd_ros.network.paper.merge import merge


def merged(*heads):
    """Each head is a list of anchors, as (probability, x, y, yaw), of a 10 by 3 m boat."""
    given = torch.tensor(heads).float()
    chance, size = given[..., :1], torch.tensor([0, 10, 3, 2]).expand(*given.shape[:2], 4)
    boxes = torch.cat([given[..., 1:3], size, given[..., 3:]], dim=-1)
    return merge(torch.cat([chance, 1 - chance], dim=-1), boxes, torch.ones_like(boxes))[0]


def test_boats_in_neighbouring_berths_stay_apart_and_each_ones_anchors_join():
    side = 3.1 / math.sqrt(2)
    anchors = [(0.9, 0, 0), (0.9, 0.2, 0.2), (0.8, -side, side), (0.3, 4, 4)]
    opinions = merged([(*anchor, math.pi / 4) for anchor in anchors])
    np.testing.assert_allclose(opinions.boxes[:, 0, :2], [[0.1, 0.1], [-side, side]], atol=1e-5)
    assert opinions.support.tolist() == [2, 1]


def test_bow_and_stern_are_one_yaw():
    yaw = merged([(0.9, 0, 0, 1.5), (0.9, 0, 0, -1.5)]).boxes[0, 0, 6]
    assert abs(yaw) == pytest.approx(math.pi / 2)


def test_heads_that_disagree_give_one_object_with_each_ones_box():
    opinions = merged([(0.9, 0, 0, 0), (0.01, 9, 9, 0)], [(0.01, 9, 9, 0), (0.6, 6, 0, 0)])
    np.testing.assert_allclose(opinions.boxes[:, :, 0], [[0, 6]])
    np.testing.assert_allclose(opinions.probabilities[:, :, 0], [[0.9, 0.6]])


def test_a_head_that_finds_nothing_gives_what_it_has_at_that_place():
    opinions = merged([(0.9, 0, 0, 0), (0.01, 30, 0, 0)], [(0.02, 1, 0, 0), (0.7, 31, 0, 0)])
    np.testing.assert_allclose(opinions.boxes[:, :, 0], [[0, 1], [30, 31]])
    np.testing.assert_allclose(opinions.probabilities[:, :, 0], [[0.9, 0.02], [0.01, 0.7]])


def test_variances_are_decoded_into_metres_and_radians():
    anchor = torch.tensor([1.0, 2, 0, 4, 3, 2, 0])
    raw = torch.tensor([0.2, 0, 0.5, math.log(2), 0, 0, 0.3, *[3 + math.log(0.04)] * 7])
    box, variances = anchors.decode(raw, anchor)
    assert box.tolist() == pytest.approx([2, 2, 1, 8, 3, 2, 0.3])
    assert variances.sqrt().tolist() == pytest.approx([1, 1, 0.4, 1.6, 0.6, 0.4, 0.1])
