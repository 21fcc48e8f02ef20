"""The Lightning module: optimisers, schedule and logging, for any network."""

from typing import Any

import lightning
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from umpcd_ros.datasets.frame import Dataset
from umpcd_ros.network.base import Network
from umpcd_ros.training.batches import VALIDATION, Batches
from umpcd_ros.training.optimisers import optimisers_for, step
from umpcd_ros.training.recipe import Recipe
from umpcd_ros.training.tasks import task_for

_VALIDATION_SWEEPS = 128


class Trainee(lightning.LightningModule):
    """A Lightning epoch is a round of steps, after which the run validates and saves."""

    def __init__(
        self,
        network: Network,
        recipe: Recipe,
        training: Dataset,
        validation: Dataset,
        round_steps: int,
        workers: int,
    ) -> None:
        super().__init__()
        self.automatic_optimization = False  # there are two optimisers
        self.network, self.recipe = network, recipe
        self._training, self._validation = training, validation
        self._round_steps, self._workers = round_steps, workers
        self.done = 0

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        muon = self.recipe.optimiser == "muon"
        return optimisers_for(self.network.parameters(), muon, self.recipe.weight_decay)

    def train_dataloader(self) -> DataLoader[Any]:
        steps = range(self.done, min(self.done + self._round_steps, self.recipe.steps))
        return self._loader(self._training, steps, 1 + self.global_rank)

    def val_dataloader(self) -> DataLoader[Any]:
        sweeps = min(_VALIDATION_SWEEPS, len(self._validation))
        return self._loader(self._validation, range(-(-sweeps // self.recipe.batch)), VALIDATION)

    def training_step(self, batch: Any) -> None:
        loss = self._loss(batch, "training")
        self.manual_backward(loss)
        step(list(self.parameters()), self.trainer.optimizers, self.recipe.rate_at(self.done))
        self.done += 1

    def validation_step(self, batch: Any) -> None:
        self._loss(batch, "validation")

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["steps_done"] = self.done

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.done = checkpoint["steps_done"]

    def _loss(self, batch: Any, stage: str) -> Tensor:
        parts = task_for(self.network).losses(self.network, batch)
        loss = torch.stack(list(parts.values())).sum()
        how: dict[str, Any] = {
            "on_step": False,
            "on_epoch": True,
            "batch_size": 1,
            "sync_dist": True,
        }
        self.log_dict({f"{stage}/{name}": part for name, part in parts.items()}, **how)
        self.log(f"{stage}/loss", loss, prog_bar=True, **how)
        return loss

    def _loader(self, source: Dataset, steps: range, stream: int) -> DataLoader[Any]:
        batches = Batches(source, self.network, self.recipe, steps, stream)
        return DataLoader(batches, batch_size=None, num_workers=self._workers)
