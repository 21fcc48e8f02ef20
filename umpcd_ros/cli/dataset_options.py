"""What the commands that read a labelled data set share."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from umpcd_ros.errors import InputError

if TYPE_CHECKING:
    from rich.table import Table

    from umpcd_ros.datasets.opening import Purpose
    from umpcd_ros.datasets.parts import Part

DatasetPath = Annotated[
    Path, Argument(metavar="DATASET", help="A data set's folder, or a list of its frames.")
]
ClassPairs = Annotated[
    list[str] | None,
    Option(
        "--map", metavar="OURS=THEIRS", help="Count a model's class as this one of the data set."
    ),
]
CameraView = Annotated[
    bool, Option("--camera-view", help="Count only what the camera sees, as SeePerSea does.")
]
Within = Annotated[
    tuple[float, float] | None,
    Option(metavar="X Y", help="Count only objects within these metres along x and y."),
]
JsonOutput = Annotated[
    Path | None, Option("--output", "-o", metavar="OUT.json", help="Write every figure here.")
]
MostFrames = Annotated[
    int | None, Option("--frames", metavar="N", min=1, help="Read only N frames, evenly spread.")
]


def open_part(path: Path, purpose: "Purpose", most: int | None = None) -> "Part":
    from umpcd_ros.datasets.opening import open_dataset

    part = open_dataset(path, purpose)
    if part.title:
        say(f"{path}: using {part.title}, {len(part):,} frames")
    return part.thinned(most)


def prepare_outputs(json: Path | None, *picture_folders: Path | None) -> None:
    """So that nothing is found wanting only after the long work."""
    from umpcd_ros.datasets.drawing import require_plots

    if json:
        if json.is_dir() or json.suffix.lower() != ".json":
            raise InputError(f"{json}: the output is a file whose name ends in .json")
        json.parent.mkdir(parents=True, exist_ok=True)
    for folder in filter(None, picture_folders):
        require_plots()
        folder.mkdir(parents=True, exist_ok=True)


def class_pairs(pairs: Sequence[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if pair.count("=") != 1:
            raise InputError(f"--map {pair}: give two class names, as small_boat=ship")
    return dict(pair.split("=") for pair in pairs or ())


def progress(steps: range) -> Iterable[int]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(steps, "", console=console, transient=True, disable=not console.is_terminal)


def show(tables: Iterable["Table"]) -> None:
    from rich.console import Console

    console = Console() if sys.stdout.isatty() else Console(width=240)
    for table in tables:
        console.print(table)


def say(text: str) -> None:
    print(text, file=sys.stderr)
