"""The networks that a model folder may name."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag

from umpcd_ros.network.base import Network
from umpcd_ros.network.edge import Edge, EdgeArchitecture
from umpcd_ros.network.ensemble import Ensemble
from umpcd_ros.network.paper.architecture import PaperArchitecture
from umpcd_ros.network.paper.network import Paper


def _named(architecture: Any) -> Any:
    if isinstance(architecture, dict):
        return architecture.get("network", "edge")
    return getattr(architecture, "network", None)


_Edge = Annotated[EdgeArchitecture, Tag("edge")]
_Paper = Annotated[PaperArchitecture, Tag("paper")]


class EnsembleArchitecture(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    network: Literal["ensemble"] = "ensemble"
    members: int = Field(default=4, ge=2)
    member: Annotated[_Edge | _Paper, Discriminator(_named)]


Architecture = Annotated[
    _Edge | _Paper | Annotated[EnsembleArchitecture, Tag("ensemble")],
    Discriminator(
        _named,
        custom_error_type="network",
        custom_error_message="network must be edge, paper or ensemble",
    ),
]


def build(architecture: Architecture, classes: int) -> Network:
    if isinstance(architecture, EnsembleArchitecture):
        return Ensemble([build(architecture.member, classes) for _ in range(architecture.members)])
    if isinstance(architecture, PaperArchitecture):
        return Paper(architecture, classes)
    return Edge(architecture, classes)
