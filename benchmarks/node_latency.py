"""From a cloud's stamp to its detections in another process, beside `Detector` alone.

tools/with-ros python benchmarks/node_latency.py [--sweeps 1000] [--best-effort]

The clouds are simulated, and have the drivers' own layouts and sizes. TF comes at 50 Hz, and
there are listeners on the detections, their uncertainty, the tracks and the obstacles.
"""

import argparse
import time
from itertools import cycle, islice
from typing import Any

import numpy as np
from sensor_msgs.msg import PointField

from tools.driver import Driver, cloud_of
from tools.rig import running_node
from umpcd_ros import Detector
from umpcd_ros.events import Transform
from umpcd_ros.ros.sender import Sender
from umpcd_ros.ros.types import ROS_TYPES
from umpcd_ros.simulation.scenes import simulate_frame
from umpcd_ros.sweeps.navigation import nanoseconds

SCENES = 10
TF_PERIOD = 0.02
# Rate, rays a sweep, bytes a point, and the name, offset and type of the time field.
SENSORS = {
    "vlp16": (20, 16 * 900, 22, ("time", 18, "<f4")),
    "os1-128": (10, 128 * 1024, 48, ("t", 20, "<u4")),
}


def as_driver_sends(points: np.ndarray, sensor: str) -> Any:
    """With a row for each ray that had no return, and a time for each point."""
    _, rays, step, (name, offset, kind) = SENSORS[sensor]
    rays = max(rays, len(points))
    formats = {"names": ["xyz", name], "formats": [("<f4", 3), kind], "offsets": [0, offset]}
    table = np.zeros(rays, np.dtype({**formats, "itemsize": step}))
    table["xyz"] = np.nan
    table["xyz"][np.linspace(0, rays - 1, len(points)).round().astype(int)] = points
    table[name] = np.linspace(-0.05, 0, rays) if kind == "<f4" else np.linspace(0, 1e8, rays)
    cloud = cloud_of(points)
    datatype = PointField.FLOAT32 if kind == "<f4" else PointField.UINT32
    cloud.fields.append(PointField(name=name, offset=offset, datatype=datatype, count=1))
    cloud.width, cloud.point_step, cloud.row_step = rays, step, table.nbytes
    cloud.data = ROS_TYPES.sequence(table.view(np.uint8))
    return cloud


def alone(sweeps: list[np.ndarray], period: float) -> list[float]:
    """Paced like the node, since a core that has been idle is slower."""
    detector, taken = Detector.load("edge"), []
    for points in islice(cycle(sweeps), 10 * len(sweeps)):
        started = time.perf_counter()
        detector(points)
        taken.append(time.perf_counter() - started)
        time.sleep(max(period - taken[-1], 0))
    return taken


def through_node(
    clouds: list[Any], count: int, period: float, reliable: bool
) -> tuple[list[float], float]:
    """The seconds that each answered sweep took, and the node's resident megabytes."""
    taken: dict[int, float] = {}

    def note(message: Any) -> None:
        stamp = nanoseconds(message.header.stamp)
        taken[stamp] = (time.time_ns() - stamp) / 1e9

    with running_node() as rig:
        sender = Sender(rig.node, {})
        sender.send(Transform("base_link", "lidar", (0, 0, 2), (0, 0, 0, 1), static=True))
        rig.watch("detections", note)
        for name in ("uncertainty", "tracks", "obstacles"):
            rig.watch(name, lambda _: None)
        driver = Driver(rig, outputs=(), reliable=reliable)
        rig.insist(lambda: driver.send(clouds[0]), lambda: taken, "a first answer")

        def sail_until(moment: float) -> None:
            while (now := time.monotonic()) < moment:
                pose = (now % 1e4, 0, 0), (0.02 * np.sin(now), 0, 0, 1)
                sender.send(Transform("odom", "base_link", *pose, stamp=time.time_ns()))
                while (left := min(moment, now + TF_PERIOD) - time.monotonic()) > 0:
                    rig.spin(left)

        stamps, start = [], time.monotonic() + 1
        for index in range(count):
            sail_until(start + index * period)
            stamps.append(driver.send(clouds[index * len(clouds) // count]))
        sail_until(time.monotonic() + 1)
        return [taken[stamp] for stamp in stamps if stamp in taken], rig.resident_megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweeps", type=int, default=1000)
    parser.add_argument("--best-effort", action="store_true")
    asked = parser.parse_args()
    print(
        "sensor    Hz  returns     MB  dropped  alone ms  node ms  added ms  node p99  resident MB"
    )
    for sensor, (rate, *_) in SENSORS.items():
        sweeps = [simulate_frame(4 * seed, sensor=sensor).points[:, :3] for seed in range(SCENES)]
        clouds = [as_driver_sends(points, sensor) for points in sweeps]
        base = np.median(alone(sweeps, 1 / rate)) * 1e3
        taken, megabytes = through_node(clouds, asked.sweeps, 1 / rate, not asked.best_effort)
        usual, worst = np.percentile(taken, [50, 99]) * 1e3
        print(
            f"{sensor:8}{rate:4}{np.median([len(each) for each in sweeps]):9.0f}"
            f"{len(clouds[0].data) / 1e6:7.2f}{asked.sweeps - len(taken):9}{base:10.1f}"
            f"{usual:9.1f}{usual - base:10.1f}{worst:10.1f}{megabytes:13.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
