"""Clustering far more objects than any harbour holds."""

import numpy as np

from umpcd_ros.network.clusters import cluster


def test_every_hull_of_a_vast_crowd_is_one_object():
    """Hulls straddle the search's squares in every way, and each has a stray vote from aboard."""
    random = np.random.default_rng(0)
    centres = (np.mgrid[-50:50, -50:50].reshape(2, -1).T * 21.3)[:, None]
    yaw = random.uniform(-1.5, 1.5, (len(centres), 1, 1))
    ahead = np.concatenate([np.cos(yaw), np.sin(yaw)], axis=-1)
    cells = centres + ahead * np.array([[0], [-5], [5], [5.5]])
    boxes = np.zeros((len(centres), 4, 7))
    boxes[..., :2] = centres + ahead * np.array([[0], [-3], [3], [9]])
    boxes[..., 3:6], boxes[..., 6:] = (12, 3, 2), yaw
    boxes[:, 3, 3:6] = 1
    presence = np.tile([0.9, 0.6, 0.6, 0.2], len(centres)).reshape(1, -1, 1)
    boxes = boxes.reshape(1, -1, 7)

    opinions = cluster(presence, boxes, np.ones_like(boxes), presence**0, cells.reshape(-1, 2))

    assert opinions.support.tolist() == [4] * len(centres)
    found = {tuple(place) for place in (opinions.boxes[:, 0, :2] / 21.3).round().tolist()}
    assert len(found) == len(centres)
