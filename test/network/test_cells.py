"""The tables and the sparse layers, against dictionaries and dense convolution."""

import itertools

import numpy as np
import pytest
import torch
from torch.nn import functional

from umpcd_ros.network.cells import LEVELS, PILLAR, REACH, make_cells
from umpcd_ros.network.pillars import halves, make_inputs
from umpcd_ros.network.sparse import Bounded


def cloud(spread, count=3000):
    points = np.random.default_rng(0).normal(size=(3, count)) * [[spread], [spread], [2]]
    return torch.tensor(points.clip(-REACH + 0.01, REACH - 0.01), dtype=torch.float32)


@pytest.mark.parametrize("spread", [0.01, 6, 400])
def test_tables_name_the_cells_that_a_dictionary_does(spread):
    columns = cloud(spread)
    cells = make_cells(columns)
    numbers = []
    for level in range(LEVELS):
        side = PILLAR * 2**level
        xy = list(map(tuple, cells.xy[level].T.tolist()))
        expected = np.unique(np.floor((columns[:2].numpy() + REACH) / side).astype(int), axis=1)
        assert sorted(xy) == list(map(tuple, expected.T.tolist()))
        numbers.append({place: number for number, place in enumerate(xy, start=1)})
        if level:
            around = list(itertools.product((-1, 0, 1), repeat=2))
            within = list(itertools.product((0, 1), repeat=2))
            assert cells.neighbours[level - 1].tolist() == [
                [numbers[-1].get((x + dx, y + dy), 0) for dx, dy in around] for x, y in xy
            ]
            assert cells.children[level - 1].tolist() == [
                [numbers[-2].get((2 * x + dx, 2 * y + dy), 0) for dx, dy in within] for x, y in xy
            ]


@pytest.mark.parametrize("training", [False, True])
def test_sparse_convolution_and_its_gradients_are_the_dense_ones(training):
    torch.manual_seed(0)
    cells = make_cells(cloud(5, 400))
    x, y = (cells.xy[1] - cells.xy[1].amin(dim=1, keepdim=True)).long()
    layer = Bounded(9 * 3, 5).double().train(training)
    features = (torch.rand(len(x), 3).double() * 5).requires_grad_()
    sparse = layer(features, cells.neighbours[0])

    image = features.new_zeros(int(x.max()) + 1, int(y.max()) + 1, 3).index_put((x, y), features)
    kernel = layer.weight.view(5, 3, 3, 3).permute(0, 3, 1, 2)
    dense = functional.conv2d(image.permute(2, 0, 1), kernel, layer.bias, padding=1)[:, x, y].T
    torch.testing.assert_close(sparse, dense)
    asked = (features, layer.weight, layer.bias)
    torch.testing.assert_close(
        torch.autograd.grad(sparse.sin().sum(), asked),
        torch.autograd.grad(dense.sin().sum(), asked),
    )


def test_the_order_of_the_returns_changes_nothing():
    columns = cloud(3)
    shuffled = columns[:, torch.randperm(columns.shape[1], generator=torch.Generator())]
    first, second = (make_inputs(make_cells(each), True)[0] for each in (columns, shuffled))
    torch.testing.assert_close(first, second, rtol=0, atol=0)


def test_a_bridge_and_the_deck_beneath_it_are_judged_apart():
    cells = make_cells(torch.tensor([[1.1] * 4, [2.1] * 4, [6.0, -1.0, 6.3, -0.8]]))
    assert dict(zip(cells.order.tolist(), halves(cells).tolist(), strict=True)) == {
        1: 0,
        3: 0,
        0: 1,
        2: 1,
    }
