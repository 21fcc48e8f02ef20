"""What `umpcd bench` measures: detectors and the baselines, in one run and on the same sweeps."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from umpcd_ros.benchmarking.machine import describe_machine, resident_megabytes
from umpcd_ros.benchmarking.timing import Entrant, Timing, race, stages
from umpcd_ros.detector import Detector
from umpcd_ros.errors import InputError
from umpcd_ros.records import Floats
from umpcd_ros.runtime import baselines
from umpcd_ros.runtime.folder import ModelFolder

_BASELINES = {
    "paper network, eager PyTorch": baselines.eager_paper,
    "PointPillars, ONNX Runtime": baselines.onnx_pointpillars,
}


@dataclass(frozen=True)
class Measured:
    model: str
    backend: str
    whole: Timing  # points in to objects out
    stages: dict[str, Timing]
    peak_resident_mb: float  # of the process, with the models before this one and no baseline
    peak_torch_gpu_mb: float
    times_faster: dict[str, float]  # than each baseline, by medians


@dataclass(frozen=True)
class Comparison:
    machine: dict[str, str]
    sweeps: int
    median_points: int
    models: list[Measured]
    baselines: dict[str, Timing]  # on the CPU
    format: int = 1


def compare(
    models: Sequence[str],
    backend: str,
    sweeps: Sequence[Floats],
    runs: int,
    baseline_runs: int,
    say: Callable[[str], None],
) -> Comparison:
    detectors, details = [], []
    for model in models:
        say(f"timing the stages of {model}")
        detectors.append(detector := Detector.load(model, backend))
        detector.choice.settle()
        staged = stages(detector, sweeps, runs)
        details.append((staged, resident_megabytes()[1], torch.cuda.max_memory_reserved() / 1e6))
    rivals = _rivals(say) if baseline_runs else {}

    say("timing from points in to objects out")
    entrants = [Entrant(detector, runs) for detector in detectors]
    timings = race(entrants + [Entrant(work, baseline_runs) for work in rivals.values()], sweeps)
    slow = dict(zip(rivals, timings[len(models) :], strict=True))
    measured = [
        Measured(
            model,
            f"{detector.backend_name}: {detector.backend_reason}",
            whole,
            *detail,
            {name: timing.median_ms / whole.median_ms for name, timing in slow.items()},
        )
        for model, detector, whole, detail in zip(models, detectors, timings, details, strict=False)
    ]
    points = int(np.median([len(sweep) for sweep in sweeps]))
    return Comparison(describe_machine(), len(sweeps), points, measured, slow)


def _rivals(say: Callable[[str], None]) -> dict[str, baselines.Baseline]:
    rivals = {}
    for name, make in _BASELINES.items():
        try:
            rivals[name] = make(ModelFolder.open("paper"), len(os.sched_getaffinity(0)))
        except (InputError, ImportError) as error:
            say(f"{name} is left out: {error}")
    return rivals
