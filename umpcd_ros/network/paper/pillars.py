"""Returns into pillars, and the attention pillar net that gives each a vector (eq. 1 and 2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from umpcd_ros.network.paper.architecture import PaperArchitecture
from umpcd_ros.network.sparse import gathered

FEATURES = 9
PADDED = (32,)  # seats for returns in each group of pillars: as published
GROUPED = (2, 8, 32)  # the same answer with a fifth of the seats, as most pillars hold one or two
_HEAD_CHANNELS = 16
_UNSEEN = -1e4  # an empty seat's attention score; half precision holds it
_HEIGHT_STEPS = 1 << 16


@dataclass(frozen=True)
class Pillars:
    returns: Tensor  # (M, 9)
    seats: list[Tensor]  # by group, (pillars, seats): rows of `returns` from 1; 0 is empty
    cells: Tensor  # (all groups' pillars,): row * columns + column; -1 for a group's spare pillar


def locate(columns: Tensor, architecture: PaperArchitecture) -> Tensor:
    """(2, N): each return's row and column in the grid."""
    corner = columns.new_tensor(architecture.reach[:2])[:, None]
    spots = ((columns[:2] + corner) / architecture.pillar).long()
    return torch.minimum(spots.clamp_(min=0), spots.new_tensor(architecture.grid)[:, None] - 1)


def pillars_of(columns: Tensor, architecture: PaperArchitecture, groups: Sequence[int]) -> Pillars:
    rows, across = locate(columns, architecture)
    return make_pillars(columns, rows * architecture.grid[1] + across, architecture, groups)


def make_pillars(
    columns: Tensor, cells: Tensor, architecture: PaperArchitecture, groups: Sequence[int]
) -> Pillars:
    """`cells` (N,) says where each return goes, which in a collage is not where it was seen."""
    height = (columns[2] / architecture.reach[2] + 1) * (_HEIGHT_STEPS / 2 - 1)
    keys, order = torch.add(height.long(), cells, alpha=_HEIGHT_STEPS).sort(stable=True)
    cells, counts = torch.unique_consecutive(keys // _HEIGHT_STEPS, return_counts=True)
    taken = counts.clamp(max=groups[-1])
    pillar = torch.repeat_interleave(taken)
    first = taken.cumsum(0) - taken
    seat = torch.arange(len(pillar), device=cells.device) - first[pillar]
    # A full pillar gives returns spread evenly from its lowest to its highest.
    rank = seat * (counts - 1)[pillar] // (taken - 1).clamp(min=1)[pillar]
    chosen = columns.index_select(1, order[(counts.cumsum(0) - counts)[pillar] + rank])

    seats, places = [], []
    for fewer, most in zip((0, *groups), groups, strict=False):
        members = ((taken > fewer) & (taken <= most)).nonzero()
        numbers = torch.arange(1, most + 1, device=cells.device)
        table = (first[members] + numbers) * (numbers <= taken[members])
        # No runtime takes an empty tensor, so each group ends in a pillar that lies nowhere.
        seats.append(functional.pad(table.int(), (0, 0, 0, 1)))
        places.append(functional.pad(cells[members[:, 0]], (0, 1), value=-1))
    return Pillars(_features(chosen, pillar, taken, architecture), seats, torch.cat(places))


def _features(
    columns: Tensor, pillar: Tensor, counts: Tensor, architecture: PaperArchitecture
) -> Tensor:
    """The paper's nine, each in a unit that brings it near 1."""
    xyz, side = columns[:3], architecture.pillar
    mean = xyz.new_zeros(3, len(counts)).index_add_(1, pillar, xyz) / counts
    corner = xyz.new_tensor(architecture.reach[:2])[:, None]
    centre = (locate(columns, architecture) + 0.5) * side - corner
    intensity = torch.zeros_like(xyz[:1])
    if len(columns) > 3 and not isinstance(architecture.intensity, str):
        intensity = (columns[3:] / architecture.intensity).nan_to_num().clamp(0, 2)
    metres = torch.cat([xyz, intensity, xyz - mean.index_select(1, pillar), xyz[:2] - centre])
    units = metres.new_tensor([20, 20, 2, 1, side, side, 1, side, side])
    return (metres.T / units).contiguous()


class PillarNet(nn.Module):
    """Linear, norm, ReLU, self-attention and a maximum. Empty seats take part in none of them."""

    def __init__(self, channels: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.embed = nn.Sequential(
            nn.Linear(FEATURES, channels, bias=False), nn.BatchNorm1d(channels, 1e-3), nn.ReLU()
        )
        if heads:
            self.project = nn.Linear(channels, 3 * heads * _HEAD_CHANNELS)
            self.merge = nn.Linear(heads * _HEAD_CHANNELS, channels)

    def forward(self, returns: Tensor, seats: Sequence[Tensor]) -> Tensor:
        """(pillars, channels), group after group."""
        embedded = self.embed(returns)
        return torch.cat([self._pooled(embedded, table) for table in seats])

    def _pooled(self, embedded: Tensor, table: Tensor) -> Tensor:
        size = table.shape[1]
        seated = gathered(embedded, table).view(-1, size, embedded.shape[1])
        if not self.heads:
            return seated.amax(dim=1)  # an empty seat's zeros never beat a ReLU
        unseen = (table == 0).to(seated.dtype) * _UNSEEN
        projected = self.project(seated).view(-1, size, 3, self.heads, _HEAD_CHANNELS)
        query, key, value = projected.permute(2, 0, 3, 1, 4).unbind()
        scores = query @ key.transpose(2, 3) * _HEAD_CHANNELS**-0.5 + unseen[:, None, None]
        heard = (scores.softmax(dim=-1) @ value).transpose(1, 2).flatten(2)
        return (seated + self.merge(heard) + unseen[..., None]).amax(dim=1)
