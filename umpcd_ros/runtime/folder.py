"""A model on disk: its card, its weights and its graphs. Nothing in it is unpickled."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from umpcd_ros.errors import InputError
from umpcd_ros.network.architectures import Architecture, build
from umpcd_ros.network.base import Network
from umpcd_ros.shipped import SHIPPED
from umpcd_ros.uncertainty.calibration import Calibration

FORMAT = 1
CARD, WEIGHTS = "model.yaml", "weights.safetensors"
GRAPH, BYTE_GRAPH = "model.onnx", "model.int8.onnx"


class Card(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: int = FORMAT
    architecture: Architecture
    classes: tuple[str, ...] = Field(min_length=1)
    calibration: Calibration = Calibration()
    training: dict[str, Any] = {}  # how it was trained; for people only


@dataclass
class ModelFolder:
    path: Path
    card: Card

    @staticmethod
    def open(model: str | Path) -> "ModelFolder":
        """A shipped model's name, or a folder. `./edge` is a folder even if `edge` is shipped."""
        shipped = sorted(card.parent.name for card in (SHIPPED / "models").glob(f"*/{CARD}"))
        path = SHIPPED / "models" / model if model in shipped else Path(model).expanduser()
        if not (path / CARD).is_file():
            raise InputError(
                f"model {model}: neither a folder with a {CARD} nor shipped ({', '.join(shipped)})"
            )
        try:
            stored = yaml.safe_load((path / CARD).read_bytes())
            if isinstance(stored, dict) and stored.get("format", FORMAT) != FORMAT:
                raise InputError(f"{path}: model format {stored['format']} needs a newer umpcd_ros")
            return ModelFolder(path, Card.model_validate(stored))
        except (yaml.YAMLError, ValidationError) as error:
            raise InputError(f"{path / CARD}: {first_fault(error)}") from error

    @staticmethod
    def create(path: Path, card: Card, network: Network) -> "ModelFolder":
        """Weights and graphs first, so that a folder with a card is whole."""
        from umpcd_ros.runtime.export import export_graphs

        path.mkdir(parents=True, exist_ok=True)
        folder = ModelFolder(path, card)
        graphs = export_graphs(network)
        folder.write(WEIGHTS, safetensors.torch.save(network.state_dict()))
        folder.save_graphs(*graphs)
        folder.save_calibration(card.calibration)
        return folder

    def network(self) -> Network:
        network = build(self.card.architecture, len(self.card.classes))
        try:
            network.load_state_dict(safetensors.torch.load_file(self.path / WEIGHTS))
        except (OSError, RuntimeError, safetensors.SafetensorError) as error:
            raise InputError(
                f"{self.path / WEIGHTS}: missing, damaged, or not the network that {CARD} names"
            ) from error
        return network.eval()

    def save_graphs(self, graph: bytes, byte_graph: bytes | None) -> None:
        self.write(GRAPH, graph)
        if byte_graph:
            self.write(BYTE_GRAPH, byte_graph)
        else:
            (self.path / BYTE_GRAPH).unlink(missing_ok=True)

    def save_calibration(self, calibration: Calibration) -> None:
        self.card = self.card.model_copy(update={"calibration": calibration})
        self.write(
            CARD, yaml.safe_dump(self.card.model_dump(mode="json"), sort_keys=False).encode()
        )

    def write(self, name: str, content: bytes) -> None:
        partial = self.path / f"{name}.partial"
        partial.write_bytes(content)
        partial.replace(self.path / name)


def first_fault(error: yaml.YAMLError | ValidationError) -> str:
    if isinstance(error, yaml.YAMLError):
        return "not YAML: " + " ".join(str(error).split())
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc'])) or 'contents'}: {fault['msg']}"
