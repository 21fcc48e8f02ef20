"""Whether training's memory grows with the data set: `umpcd train` on two Thames-layout folders.

Their frames are hard links to a few simulated ones, so they take no room.

python benchmarks/streaming.py [--frames 1000 150000] [--steps 30]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DISTINCT = 40


def umpcd(*arguments: object) -> float:
    """Its peak memory, in megabytes."""
    command = [sys.executable, "-m", "umpcd_ros.cli", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"umpcd {arguments[0]} failed")
    return usage.ru_maxrss * 1024e-6


def repeat(source: Path, folder: Path, count: int) -> None:
    for kind in ("velodyne", "label_2"):
        files = sorted(source.glob(f"**/{kind}/*"))
        (folder / kind).mkdir(parents=True)
        for index in range(count):
            file = files[index % len(files)]
            (folder / kind / f"{index:06}{file.suffix}").hardlink_to(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, nargs="+", default=[1000, 150_000])
    parser.add_argument("--steps", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scenes, source = Path(name, "scenes"), Path(name, "thames")
        umpcd("simulate", scenes, "--scenes", DISTINCT, "--sensor", "vlp16")
        umpcd("dataset", "convert", scenes, source, "--to", "thames")
        for count in options.frames:
            data, model = Path(name, str(count)), Path(name, f"model-{count}")
            repeat(source, data / "training", count)
            repeat(source, data / "testing", DISTINCT)
            start = time.monotonic()
            peak = umpcd("train", data, "--from", "edge", "--steps", options.steps, "-o", model)
            print(f"{count:>8,} frames: {peak:,.0f} MB at most, {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
