"""Writes a ROS 2 bag as one compressed MCAP file, which carries its message definitions."""

from pathlib import Path
from typing import Any

import numpy as np
import yaml
from mcap.writer import Writer

from umpcd_ros.events import Attitude, Transform
from umpcd_ros.messages.bag_types import bag_types
from umpcd_ros.messages.clouds import fill_cloud
from umpcd_ros.messages.navigation import fill_imu, fill_odometry, fill_tf
from umpcd_ros.recordings import bag_messages as kinds
from umpcd_ros.recordings.recording import Fix
from umpcd_ros.records import Floats, Integers

_UINT16 = 4  # PointField's number for it
_NEVER = {"sec": 0, "nsec": 0}
# Transient local, as rosbag2 spells it up to its format 8, so that a late listener gets it too.
_LATCHED = {
    **{"history": 1, "depth": 100, "reliability": 1, "durability": 1, "liveliness": 1},
    **{name: dict(_NEVER) for name in ("deadline", "lifespan", "liveliness_lease_duration")},
    "avoid_ros_namespace_conventions": False,
}


class BagWriter:
    """Each chunk goes to disk as it fills, so a file that is never closed can still be read."""

    def __init__(self, path: Path, library: str = "umpcd_ros") -> None:
        self._store, self.types = bag_types()
        self._file = path.open("wb")
        self._writer = Writer(self._file)
        self._writer.start(profile="ros2", library=library)
        self._channels: dict[str, int] = {}

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._file:
            self._writer.finish()

    def write(self, topic: str, message: Any, time: int) -> None:
        """Any message made from `types`."""
        name = message.__msgtype__
        if topic not in self._channels:
            definition, _ = self._store.generate_msgdef(name, ros_version=2)
            schema = self._writer.register_schema(name, "ros2msg", definition.encode())
            qos = yaml.safe_dump([_LATCHED]) if topic == "/tf_static" else ""
            self._channels[topic] = self._writer.register_channel(
                topic, "cdr", schema, {"offered_qos_profiles": qos}
            )
        data = bytes(self._store.serialize_cdr(message, name))
        self._writer.add_message(self._channels[topic], time, data, time)

    def write_cloud(
        self,
        topic: str,
        frame_id: str,
        stamp: int,
        points: Floats,
        times: Floats | None = None,
        rings: Integers | None = None,
        arrival: int | None = None,
    ) -> None:
        """`points`: (N, 3), or (N, 4) with intensity. `times`: seconds after the stamp."""
        cloud = fill_cloud(self.types, self.types.header(stamp, frame_id), points, times)
        if rings is not None:
            field = self.types["sensor_msgs/msg/PointField"]
            cloud.fields += [field(name="ring", offset=cloud.point_step, datatype=_UINT16, count=1)]
            rows = cloud.data.reshape(len(points), cloud.point_step)
            cloud.data = np.hstack([rows, rings.astype("<u2")[:, None].view(np.uint8)]).ravel()
            cloud.point_step, cloud.row_step = cloud.point_step + 2, len(cloud.data)
        self.write(topic, cloud, stamp if arrival is None else arrival)

    def write_transform(self, link: Transform) -> None:
        self.write("/tf_static" if link.static else "/tf", fill_tf(self.types, [link]), _time(link))

    def write_odometry(self, link: Transform, topic: str = "/odom") -> None:
        self.write(topic, fill_odometry(self.types, link), _time(link))

    def write_imu(self, attitude: Attitude, topic: str = "/imu/data") -> None:
        self.write(topic, fill_imu(self.types, attitude), _time(attitude))

    def write_fix(self, fix: Fix, topic: str = "/fix") -> None:
        message = self.types[kinds.FIX](
            header=self.types.header(fix.arrival, fix.frame_id),
            latitude=float(fix.latitude),
            longitude=float(fix.longitude),
        )
        self.write(topic, message, fix.arrival)


def _time(event: Transform | Attitude) -> int:
    return event.stamp if event.arrival is None else event.arrival
