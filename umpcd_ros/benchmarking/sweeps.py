"""Sweeps to time, held in memory so that reading them is not."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from umpcd_ros.errors import InputError
from umpcd_ros.events import Sweep
from umpcd_ros.recordings.inputs import open_recording
from umpcd_ros.recordings.recording import Selection
from umpcd_ros.records import Floats


def read_sweeps(
    inputs: Sequence[Path], selection: Selection | None = None, most: int = 50
) -> list[Floats]:
    events = open_recording(inputs, selection or Selection())
    clouds = (event.points for event in events if isinstance(event, Sweep) and len(event.points))
    if sweeps := list(islice(clouds, most)):
        return sweeps
    raise InputError(f"{inputs[0]}: no sweep with any points to time")
