import numpy as np
import pytest
import torch
from torch import nn

from umpcd_ros.network.paper.architecture import Anchor, PaperArchitecture
from umpcd_ros.network.paper.network import Paper

ANCHORS = (Anchor(size=(5, 2, 2), bottom=-2), Anchor(size=(1, 1, 1), bottom=-2))


@pytest.fixture
def small_paper():
    """Makes a narrow network whose every weight matters, and which sees boats nearly anywhere."""

    def make(seed=0, reach=(40.0, 20.8, 10.0), **fields):
        torch.manual_seed(seed)
        fields = {"channels": 8, "intensity": 255, "anchors": ANCHORS, **fields}
        network = Paper(PaperArchitecture(reach=reach, **fields), classes=3)
        for module in network.modules():
            if isinstance(module, nn.Conv2d | nn.Linear):
                nn.init.kaiming_normal_(module.weight)
            elif isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
                nn.init.normal_(module.bias, 0.1, 0.2)
                nn.init.normal_(module.running_mean, 0, 0.2)
                nn.init.uniform_(module.running_var, 1, 2)
        network.pillars.embed[1].weight.data *= 5  # or the best cells are ties in open water
        for head in network.dense_heads:
            nn.init.normal_(head.boxes.weight, std=0.002)
        return network.eval()

    return make


@pytest.fixture
def columns():
    """(4, N): open water, two corners, and pillars of one return to a hundred."""
    random = np.random.default_rng(0)
    parts = [
        random.normal([[12], [5], [0]], [[1.5], [0.3], [1]], (3, 500)),
        random.normal([[15], [9], [0]], [[0.05], [0.05], [1]], (3, 150)),
        [[-39.99, 39.99], [-20.79, 20.79], [0, 1]],
    ]
    xyz = np.hstack(parts)
    return torch.tensor(np.vstack([xyz, random.uniform(0, 255, xyz.shape[1])])).float()
