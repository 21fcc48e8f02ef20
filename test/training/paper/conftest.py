import numpy as np
import pytest

from umpcd_ros.datasets.frame import Frame
from umpcd_ros.geometry.boxes import turn
from umpcd_ros.training.augment import with_point_labels


class Frames(list):
    classes = ("boat", "buoy")


@pytest.fixture
def frames():
    """Within 9.6 m: a hull's outline, a buoy and a wall."""
    random, made = np.random.default_rng(0), Frames()
    for index in range(4):
        side = 1 - 2 * (index % 2)
        boat = [3 * side, random.uniform(-1, 1), -1, 6, 2.2, 2, 0.8 * index - 1.2]
        boxes = np.array([boat, [-5 * side, index - 2, -1.5, 1, 1, 1, 0]])
        outline = np.exp(2j * np.pi * random.random(200)).view(float).reshape(-1, 2)
        xy = [turn(outline * box[3:5] / 2, box[6]) + box[:2] for box in boxes]
        xy.append(np.column_stack([random.uniform(-9, 9, 200), np.full(200, 8.0)]))
        rest = random.uniform([-2, 0], [-1, 100], (600, 2))
        points = np.hstack([np.vstack(xy), rest]).astype(np.float32)
        made.append(with_point_labels(Frame(str(index), points, boxes, np.array([0, 1]))))
    return made
