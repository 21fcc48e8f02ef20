"""Whether Detector's memory stays flat. No two sweeps are alike, as on the water.

python benchmarks/endurance.py [INPUT] [--model M] [--backend B] [--sweeps 10000]
"""

import argparse
from pathlib import Path

import numpy as np

from umpcd_ros import Detector
from umpcd_ros.benchmarking.machine import resident_megabytes
from umpcd_ros.benchmarking.sweeps import read_sweeps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", nargs="?", type=Path, default=Path("demo/harbour.mcap"))
    parser.add_argument("--model", default="edge")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--sweeps", type=int, default=10_000)
    options = parser.parse_args()
    detector = Detector.load(options.model, options.backend)
    sweeps, random = read_sweeps([options.input]), np.random.default_rng(0)
    print(detector.backend_reason)

    resident = []
    for tenth in np.array_split(np.arange(options.sweeps), 10):
        for index in tenth:
            sweep = sweeps[index % len(sweeps)]
            sweep = sweep[random.random(len(sweep)) < random.uniform(0.7, 1)]
            sweep[:, :2] += random.uniform(-2, 2, 2)
            detector(sweep)
        resident.append(resident_megabytes()[0])
        print(f"{tenth[-1] + 1:>7,} sweeps: {resident[-1]:.1f} MB resident", flush=True)
    print(f"{resident[-1] - resident[0]:+.1f} MB after the first tenth")


if __name__ == "__main__":
    main()
