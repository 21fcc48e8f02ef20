import pytest
import torch
from pydantic import ValidationError
from torch import nn

from umpcd_ros.network.paper.architecture import PaperArchitecture
from umpcd_ros.network.paper.backbone import Backbone
from umpcd_ros.network.paper.layers import Raise
from umpcd_ros.network.paper.pillars import GROUPED, PADDED, pillars_of
from umpcd_ros.network.paper.swin import _Windowed


def test_the_defaults_are_the_published_network():
    architecture = PaperArchitecture()
    backbone = Backbone(architecture)
    assert architecture.grid == (704, 400)
    assert backbone.outputs == 3 * 128 + 3 * 48
    assert [stem.in_channels for stem in backbone.stems] == [2 * 64, 2 * 64]
    widths = [layer.convolve.out_channels for layer in backbone.towers[0].layers]
    assert widths == [64] * 4 + [128] * 6 + [256] * 6


def test_a_reach_that_the_backbone_cannot_halve_is_refused():
    with pytest.raises(ValidationError, match=r"multiple of 1\.6 m"):
        PaperArchitecture(reach=(70, 40, 10))


def test_a_return_has_the_papers_nine_features():
    columns = torch.tensor([[10.02, -3.95, -1.0, 51.0], [10.18, -3.85, 1.0, float("nan")]]).T
    pillars = pillars_of(columns, PaperArchitecture(intensity=255), PADDED)
    assert pillars.cells.tolist() == [402 * 400 + 180, -1]
    metres = pillars.returns * torch.tensor([20, 20, 2, 1, 0.2, 0.2, 1, 0.2, 0.2])
    assert metres[0].tolist() == pytest.approx(
        [10.02, -3.95, -1, 0.2, -0.08, -0.05, -1, -0.08, -0.05], abs=1e-4
    )
    assert metres[1, 3] == 0
    assert not pillars_of(columns, PaperArchitecture(intensity="ignored"), PADDED).returns[0, 3]


def test_a_full_pillar_keeps_its_lowest_and_highest_returns():
    columns = torch.full((3, 500), 0.1)
    columns[2] = torch.linspace(-2, 6, 500)[torch.randperm(500)]
    heights = pillars_of(columns, PaperArchitecture(), GROUPED).returns[:, 2] * 2
    torch.testing.assert_close(heights, torch.linspace(-2, 6, 32), atol=0.02, rtol=0)


@pytest.mark.parametrize("groups", [PADDED, GROUPED])
def test_pillar_attention_is_torchs_over_the_returns_alone(small_paper, columns, groups):
    network = small_paper(channels=64, backbone="mobilevit")
    net, attention = network.pillars, nn.MultiheadAttention(64, 4)
    attention.in_proj_weight, attention.in_proj_bias = net.project.weight, net.project.bias
    attention.out_proj = net.merge
    pillars = pillars_of(columns, network.architecture, groups)
    seats = [row for table in pillars.seats for row in table]
    for row, got in zip(seats, net(pillars.returns, pillars.seats), strict=True):
        if row.any():
            own = net.embed(pillars.returns[row[row > 0] - 1])
            wanted = (own + attention(own, own, own)[0]).amax(dim=0)
            torch.testing.assert_close(got, wanted, atol=1e-4, rtol=1e-4)


def test_raising_is_a_transposed_convolution():
    up, image = Raise(5, 3, factor=4).eval(), torch.randn(2, 5, 6, 7)
    nn.init.normal_(up.split.weight)
    kernel = up.split.weight.view(4, 4, 3, 5).permute(3, 2, 0, 1)
    wanted = up.norm(nn.functional.conv_transpose2d(image, kernel, stride=4)).relu()
    torch.testing.assert_close(up(image), wanted)


@pytest.mark.parametrize(("shift", "window"), [(0, slice(0, 7)), (3, slice(0, 4))])
def test_a_swin_cell_hears_its_own_window_only(shift, window):
    cells = torch.randn(1, 12, 9, 8, requires_grad=True)
    _Windowed(8, shift)(cells)[0, 1, 2].square().sum().backward()
    wanted = torch.zeros(12, 9, dtype=torch.bool)
    wanted[window, window] = True
    assert torch.equal(cells.grad[0].any(dim=-1), wanted)
