"""Points into PointCloud2."""

from typing import Any

import numpy as np

from umpcd_ros.events import Answer
from umpcd_ros.messages.types import MessageTypes
from umpcd_ros.records import Floats

_FLOAT32 = 7  # PointField's number for it


def fill_cloud(
    types: MessageTypes, header: Any, points: Floats, times: Floats | None = None
) -> Any:
    """`points`: (N, 3), or (N, 4) with intensity. `times`: seconds after the stamp."""
    columns = dict(zip(("x", "y", "z", "intensity"), points.T, strict=False))
    if times is not None:
        columns["time"] = times
    table = np.empty((len(points), len(columns)), "<f4")
    for index, column in enumerate(columns.values()):
        table[:, index] = column
    return types["sensor_msgs/msg/PointCloud2"](
        header=header,
        height=1,
        width=len(points),
        fields=[
            types["sensor_msgs/msg/PointField"](name=name, offset=4 * i, datatype=_FLOAT32, count=1)
            for i, name in enumerate(columns)
        ],
        point_step=4 * len(columns),
        row_step=table.nbytes,
        data=types.sequence(table.reshape(-1).view(np.uint8)),
        is_dense=True,
    )


def fill_obstacles(types: MessageTypes, answer: Answer) -> Any:
    return fill_cloud(types, types.header(answer.stamp, answer.frame_id), answer.obstacles)
