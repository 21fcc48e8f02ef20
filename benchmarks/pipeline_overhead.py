"""What decoding, levelling, de-skewing and tracking add to the detector, in a simulated harbour.

python benchmarks/pipeline_overhead.py
"""

import time
from itertools import islice
from statistics import median
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from umpcd_ros import Detector
from umpcd_ros.events import SECOND, Transform
from umpcd_ros.pipeline import Pipeline
from umpcd_ros.records import Result
from umpcd_ros.simulation.scanning import Returns
from umpcd_ros.simulation.voyage import passage
from umpcd_ros.sweeps.decode import decode_cloud

SWEEPS = 30
# Sensor, and the points in its message, with or without a return.
CASES = (("vlp16", 28_800), ("os1-64", 65_536), ("os1-128", 131_072), ("os1-128", 262_144))
OUSTER = {"x": ("f4", 0), "y": ("f4", 4), "z": ("f4", 8), "intensity": ("f4", 16), "t": ("u4", 20)}


class TimedDetector(Detector):
    seconds = 0.0

    def __call__(self, points: ArrayLike) -> Result:
        start = time.perf_counter()
        result = super().__call__(points)
        self.seconds = time.perf_counter() - start
        return result


def message(returns: Returns, slots: int, stamp: int) -> Any:
    """In the 48-byte layout of Ouster's driver, the largest in use."""
    formats, offsets = zip(*OUSTER.values(), strict=True)
    layout = {"names": list(OUSTER), "formats": formats, "offsets": offsets, "itemsize": 48}
    table = np.zeros(slots, layout)
    rows = np.linspace(0, slots - 1, len(returns.points)).astype(int)
    for name, column in zip(
        OUSTER, [*returns.points.T, (returns.times + 0.05) * SECOND], strict=True
    ):
        table[name][rows] = column
    sec, nanosec = divmod(stamp, SECOND)
    return SimpleNamespace(
        header=SimpleNamespace(frame_id="lidar", stamp=SimpleNamespace(sec=sec, nanosec=nanosec)),
        height=1,
        width=slots,
        point_step=48,
        row_step=table.nbytes,
        is_bigendian=False,
        data=table.tobytes(),
        fields=[
            SimpleNamespace(name=name, offset=offset, datatype=7 if kind == "f4" else 6)
            for name, (kind, offset) in OUSTER.items()
        ],
    )


def main() -> None:
    detector = TimedDetector.load("edge")
    print("sensor    points  returns  tracks | decode  the rest  detector (ms) | added")
    for sensor, slots in CASES:
        pipeline, rows = Pipeline(detector), []
        for instant in islice(passage(0, 10, sensor), SWEEPS):
            middle, pose = round((instant.time + 1) * SECOND), instant.pose
            rotation = tuple(Rotation.from_matrix(pose[:3, :3]).as_quat())
            pipeline.feed(Transform("odom", "lidar", tuple(pose[:3, 3]), rotation, middle))
            cloud = message(instant.returns, slots, middle - SECOND // 20)
            start = time.perf_counter()
            sweep = decode_cloud(cloud)
            decoded = time.perf_counter()
            (answer,) = pipeline.feed(sweep)
            rest = time.perf_counter() - decoded - detector.seconds
            rows.append((decoded - start, rest, detector.seconds))
        decode, rest, detect = (1e3 * median(column) for column in zip(*rows, strict=True))
        print(
            f"{sensor:8}{slots:8}{len(answer.cloud):9}{len(answer.tracks):8} |"
            f"{decode:7.2f}{rest:10.2f}{detect:10.2f}      |{(decode + rest) / detect:6.0%}"
        )


if __name__ == "__main__":
    main()
