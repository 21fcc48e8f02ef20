"""How Detector's time and memory grow with the sweep, up to the worst that it accepts.

python benchmarks/growth.py [INPUT] [--model M] [--backend B] [--worst]
"""

import argparse
from pathlib import Path

import numpy as np

from umpcd_ros import Detector
from umpcd_ros.benchmarking.machine import resident_megabytes
from umpcd_ros.benchmarking.sweeps import read_sweeps
from umpcd_ros.benchmarking.timing import Entrant, race
from umpcd_ros.records import MAX_POINTS, Floats

RANDOM = np.random.default_rng(0)


def denser(sweep: Floats, times: int) -> Floats:
    """As a sensor with more beams would see it: each return again, within a decimetre or so."""
    return np.concatenate([sweep + RANDOM.normal(0, 0.1, sweep.shape) for _ in range(times)])


def wider(sweep: Floats, times: int) -> Floats:
    """Copies side by side, over the square kilometre that `edge` looks at."""
    side = int(np.ceil(times**0.5))
    shifts = (np.array(np.divmod(np.arange(times), side)).T - (side - 1) / 2) * 1000 / side
    return np.concatenate([sweep + np.append(shift, 0) for shift in shifts])


def noise(count: int, reach: float) -> Floats:
    return RANDOM.uniform([-reach, -reach, -2], [reach, reach, 3], (count, 3))


def buoy_field(count: int) -> Floats:
    """Ten returns to a post, and a post every few metres: the most objects to merge."""
    posts = noise(count // 10, 511).repeat(10, axis=0) * [1, 1, 0]
    return posts + noise(len(posts), 0.3) * [1, 1, 0.3] - [0, 0, 1.5]


def report(detector: Detector, cases: dict[str, Floats], runs: int) -> None:
    clouds = [points.astype(np.float32) for points in cases.values()]
    timings = race([Entrant(lambda _, c=cloud: detector(c), runs) for cloud in clouds], clouds)
    for name, cloud, timing in zip(cases, clouds, timings, strict=True):
        print(
            f"{name:<22}{len(cloud):>10,} points {timing.median_ms:>9.1f} ms "
            f"{timing.median_ms / timings[0].median_ms:>7.1f} times the first"
        )
    print("resident {:.0f} MB, at most {:.0f} MB\n".format(*resident_megabytes()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", nargs="?", type=Path, default=Path("demo/harbour.mcap"))
    parser.add_argument("--model", default="edge")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--worst", action="store_true", help="go on to 2 million points")
    options = parser.parse_args()
    detector = Detector.load(options.model, options.backend)
    sweep = read_sweeps([options.input], most=1)[0][:, :3]
    print(detector.backend_reason)

    tenfold = {"10 times, denser": denser(sweep, 10), "10 times, wider": wider(sweep, 10)}
    report(detector, {"as recorded": sweep, **tenfold}, runs=20)
    if options.worst:
        makers = {
            "denser": lambda count: denser(sweep, count // len(sweep)),
            "wider": lambda count: wider(sweep, count // len(sweep)),
            "one pillar": lambda count: noise(count, 0.2) + 5.25,
            "buoy field": buoy_field,
            "noise over 1 km": lambda count: noise(count, 511),
        }
        for name, make in makers.items():
            cases = {f"{name}, a tenth": make(MAX_POINTS // 10), name: make(MAX_POINTS)}
            report(detector, cases, runs=1)


if __name__ == "__main__":
    main()
