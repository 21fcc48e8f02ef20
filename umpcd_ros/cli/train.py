"""`umpcd train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from umpcd_ros.cli.dataset_options import progress, show
from umpcd_ros.errors import InputError

_FINE_TUNING = {"steps": 2000, "rate": 5e-4}


def train(
    data: Annotated[
        list[Path], Argument(metavar="DATASET...", help="Data set folders, or lists of frames.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="The new model. A run there resumes.")
    ],
    start: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Fine-tune this model.")
    ] = None,
    config: Annotated[
        Path | None, Option(metavar="RECIPE.yaml", help="Network and schedule. Default: edge.")
    ] = None,
    validation: Annotated[
        Path | None,
        Option(metavar="DATASET", help="Default: the data's own validation part, or a tenth."),
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="In place of the recipe's.")] = None,
    batch: Annotated[int | None, Option(min=1, help="Sweeps a step on each device.")] = None,
    seed: Annotated[int | None, Option(min=0, help="In place of the recipe's.")] = None,
    devices: Annotated[int, Option(min=1, help="GPUs, or CPU processes, on each machine.")] = 1,
    nodes: Annotated[int, Option(min=1, help="Machines; start the command on each.")] = 1,
    workers: Annotated[int, Option(min=0, help="Processes that prepare batches, a device.")] = 0,
    save_every: Annotated[int, Option(min=1, help="Steps between checkpoints.")] = 250,
) -> None:
    """Train or fine-tune a model, then export and calibrate it."""
    try:
        from umpcd_ros.training import fitting, job
    except ModuleNotFoundError as error:
        raise InputError(f"training needs {error.name}: pip install 'umpcd_ros[train]'") from error
    from umpcd_ros.evaluation.tables import calibration_table
    from umpcd_ros.runtime.folder import ModelFolder
    from umpcd_ros.training.recipe import Recipe

    recipe = Recipe.read(config) if config else Recipe()
    folder = ModelFolder.open(start) if start else None
    if folder:
        usual = {**_FINE_TUNING, "architecture": folder.card.architecture}
        unset = {name: usual[name] for name in usual.keys() - recipe.model_fields_set}
        recipe = recipe.model_copy(update=unset)
    given = {"steps": steps, "batch": batch, "seed": seed}
    recipe = recipe.model_copy(update={k: v for k, v in given.items() if v is not None})
    hardware = fitting.Hardware(devices, nodes, workers, save_every)
    if done := job.train(data, validation, output, recipe, folder, hardware, progress):
        show([calibration_table([done.before, done.after])])
        print(*done.after["notes"], f"Trained, exported and calibrated {output}", sep="\n")
