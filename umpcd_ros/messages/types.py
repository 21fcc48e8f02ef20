"""The message classes to fill, and the small messages that the large ones are made of."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from numpy.typing import NDArray

from umpcd_ros.events import SECOND


class MessageTypes:
    """`types["geometry_msgs/msg/Point"](x=1.0)` is a message whose other fields are zero.

    rclpy garbles a float field that is given an int or a NumPy scalar, hence `float` throughout.
    """

    def __init__(
        self,
        find: Callable[[str], Callable[..., Any]],
        sequence: Callable[[NDArray[Any]], Any],
    ) -> None:
        self._find = cache(find)
        self.sequence = sequence  # makes the value of a `uint8[]` or `float64[]` field

    def __getitem__(self, name: str) -> Any:
        return self._find(name)

    def time(self, nanoseconds: int) -> Any:
        sec, nanosec = divmod(nanoseconds, SECOND)
        return self["builtin_interfaces/msg/Time"](sec=sec, nanosec=nanosec)

    def header(self, stamp: int | None, frame_id: str) -> Any:
        return self["std_msgs/msg/Header"](stamp=self.time(stamp or 0), frame_id=frame_id)

    def point(self, xyz: Sequence[float]) -> Any:
        x, y, z = xyz
        return self["geometry_msgs/msg/Point"](x=float(x), y=float(y), z=float(z))

    def vector(self, xyz: Sequence[float]) -> Any:
        x, y, z = xyz
        return self["geometry_msgs/msg/Vector3"](x=float(x), y=float(y), z=float(z))

    def quaternion(self, xyzw: Sequence[float]) -> Any:
        x, y, z, w = map(float, xyzw)
        return self["geometry_msgs/msg/Quaternion"](x=x, y=y, z=z, w=w)

    def pose(self, xyz: Sequence[float], xyzw: Sequence[float] = (0, 0, 0, 1)) -> Any:
        return self["geometry_msgs/msg/Pose"](
            position=self.point(xyz), orientation=self.quaternion(xyzw)
        )
