"""`umpcd detect` on a bag against `Detector` alone; with --hour, memory and the page's size.

python benchmarks/replay.py [--sensor os1-64] [--hour]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from umpcd_ros import Detector
from umpcd_ros.events import SECOND, Sweep
from umpcd_ros.pipeline import Pipeline
from umpcd_ros.recordings.bag_writer import BagWriter
from umpcd_ros.recordings.inputs import open_recording
from umpcd_ros.report.page import open_page
from umpcd_ros.simulation.recording import write_voyage
from umpcd_ros.simulation.voyage import passage

DETECT = [sys.executable, "-m", "umpcd_ros.cli", "detect"]
WARM_UP = 10  # sweeps
PEAK = (  # a child's peak counts its parent's at the fork, so a small process starts it
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def detector_rate(detector: Detector, clouds: list) -> float:
    for points in clouds[:WARM_UP]:
        detector(points)
    began = time.perf_counter()
    for points in clouds[WARM_UP:]:
        detector(points)
    return (len(clouds) - WARM_UP) / (time.perf_counter() - began)


def command_rate(bag: Path, *options: str) -> tuple[float, float]:
    """Records a second, and seconds from starting the process to its first record."""
    began = time.perf_counter()
    with subprocess.Popen(
        [*DETECT, bag, *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        times = [time.perf_counter() for _ in process.stdout]
    if process.returncode:
        raise SystemExit(f"umpcd detect ended with {process.returncode}")
    return (len(times) - WARM_UP) / (times[-1] - times[WARM_UP - 1]), times[0] - began


def speed(bag: Path, detector: Detector, rounds: int) -> None:
    clouds = [event.points for event in open_recording([bag]) if isinstance(event, Sweep)]
    print(f"{len(clouds)} simulated sweeps of {len(clouds[0]):,} points, median of {rounds} rounds")
    for options in ((), ("--track",)):
        runs = [
            (detector_rate(detector, clouds), *command_rate(bag, *options)) for _ in range(rounds)
        ]
        alone, rate, first = map(statistics.median, zip(*runs, strict=True))
        share = statistics.median(run[1] / run[0] for run in runs)
        print(
            f"  detect {' '.join(options):8}{rate:6.1f} a second, {share:.0%} of Detector's "
            f"{alone:.1f}; first record after {first:.1f} s"
        )


def memory(bag: Path, scratch: Path) -> None:
    """The passage over and over, cut down to the returns near the boat to save time and disk."""
    clouds = [event.points for event in open_recording([bag]) if isinstance(event, Sweep)]
    clouds = [points[(points[:, :2] ** 2).sum(axis=1).argsort()[:4000:4]] for points in clouds]
    for minutes in (1, 60):
        with BagWriter(long := scratch / "long.mcap") as writer:
            for index in range(minutes * 600):
                writer.write_cloud(
                    "/points", "lidar", (index + 1) * 10**8, clouds[index % len(clouds)]
                )
        command = [sys.executable, "-c", PEAK, *DETECT, long, "--track", "-o", os.devnull]
        peak = int(subprocess.run(command, capture_output=True, check=True).stdout)
        print(f"  detect --track, {minutes} min of 1,000-point sweeps: peak {peak / 1024:.0f} MB")


def page(bag: Path, detector: Detector, path: Path) -> None:
    """The passage's own answers over and over, with new tracks each time."""
    recording = open_recording([bag])
    answers = list(Pipeline(detector).run(recording))
    with open_page(path, "edge") as survey:
        survey.begin(recording.parts[0])
        for index in range(36_000):
            lap, answer = index // len(answers), answers[index % len(answers)]
            tracks = tuple(replace(track, id=f"{lap}-{track.id}") for track in answer.tracks)
            survey.answer(replace(answer, arrival=index * SECOND // 10, tracks=tracks))
    print(f"  report, an hour of whole sweeps: {path.stat().st_size / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sensor", default="os1-64")
    parser.add_argument("--rounds", type=int, default=3, help="0 leaves out the timing")
    parser.add_argument("--hour", action="store_true", help="takes about three minutes more")
    parser.add_argument("--page", type=Path, help="where to keep the hour's page")
    options = parser.parse_args()
    detector = Detector.load("edge")
    with tempfile.TemporaryDirectory() as folder:
        bag = Path(folder) / "passage.mcap"
        list(write_voyage(bag, passage(21, 15, options.sensor), options.sensor))
        if options.rounds:
            speed(bag, detector, options.rounds)
        if options.hour:
            page(bag, detector, options.page or Path(folder) / "survey.html")
            memory(bag, Path(folder))


if __name__ == "__main__":
    main()
