"""What a model folder or a recipe says about a `paper` network. The defaults are U-MPCD's."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

from umpcd_ros.network.dropout import Dropout

COARSEST = 16  # pillars to a side of the coarsest map's cells


class Anchor(BaseModel):
    """Laid at every cell of the output map, along x and along y."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    size: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    bottom: float
    matched: float = Field(default=0.5, gt=0, le=1)  # IoU from which it stands for a box
    unmatched: float = Field(default=0.35, gt=0, le=1)  # IoU under which it is background


class PaperArchitecture(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    network: Literal["paper"] = "paper"
    reach: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (70.4, 40.0, 10.0)  # each way
    pillar: PositiveFloat = 0.2
    returns_a_pillar: Literal[32] = 32
    # The reading that counts as 1. Training replaces "measured" with the data's 99th percentile.
    intensity: PositiveFloat | Literal["ignored", "measured"] = "measured"
    channels: int = Field(default=64, ge=8, multiple_of=8)  # of a pillar; other widths follow it
    attention_heads: int = Field(default=4, ge=0)  # in the pillar net; 0 is PointPillars'
    backbone: Literal["hybrid", "cnn", "mobilevit", "multiscale_mobilevit", "swin"] = "hybrid"
    fused_channels: int = Field(default=48, ge=1)  # of each MobileViT scale in the hybrid
    squeeze_excitation: bool = False
    anchors: tuple[Anchor, ...] = ()  # if none, training takes one from each class's labels
    heads: int = Field(default=2, ge=1)  # MIMO inputs and outputs
    variances: bool = True  # learnt; without them, calibration alone sizes `sigma`
    dropout: Dropout | None = None

    @property
    def grid(self) -> tuple[int, int]:
        """Pillars along x and y."""
        return round(2 * self.reach[0] / self.pillar), round(2 * self.reach[1] / self.pillar)

    @model_validator(mode="after")
    def _fits_the_backbone(self) -> "PaperArchitecture":
        for metres, pillars in zip(self.reach[:2], self.grid, strict=True):
            if not pillars or pillars % COARSEST or abs(pillars * self.pillar - 2 * metres) > 1e-6:
                step = COARSEST * self.pillar / 2
                raise ValueError(f"reach along x and y must be a multiple of {step:g} m")
        return self
