"""Publishes the events of a recording as the messages that they came from."""

from collections.abc import Mapping
from typing import Any

from nav_msgs.msg import Odometry as OdometryMessage
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Imu, PointCloud2
from tf2_msgs.msg import TFMessage

from umpcd_ros.events import Attitude, Odometry, Sweep, Transform
from umpcd_ros.messages.clouds import fill_cloud
from umpcd_ros.messages.navigation import fill_imu, fill_odometry, fill_tf
from umpcd_ros.ros.types import ROS_TYPES

_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Sender:
    """Every publisher is reliable, which suits both kinds of subscriber."""

    def __init__(
        self, node: Node, routes: Mapping[str, str], imu_topic: str = "", odom_topic: str = ""
    ) -> None:
        """`routes`: the topic to publish on, for each cloud topic of the recording."""

        def advertise(kind: Any, topic: str, qos: Any = 100) -> Any:
            return node.create_publisher(kind, topic, qos) if topic else None

        self._static_links: dict[str, Transform] = {}
        self._static = advertise(TFMessage, "/tf_static", _LATCHED)
        self._tf = advertise(TFMessage, "/tf")
        self._imu = advertise(Imu, imu_topic)
        self._odometry = advertise(OdometryMessage, odom_topic)
        self._clouds = {
            recorded: advertise(PointCloud2, topic, 10) for recorded, topic in routes.items()
        }

    @property
    def publishers(self) -> list[Any]:
        every = [self._static, self._tf, self._imu, self._odometry, *self._clouds.values()]
        return [publisher for publisher in every if publisher]

    def send(self, event: Sweep | Transform | Attitude) -> None:
        if isinstance(event, Sweep):
            origin = event.origin
            stamp = origin.arrival if origin.stamp is None else origin.stamp
            header = ROS_TYPES.header(stamp, origin.frame_id)
            self._clouds[origin.topic].publish(
                fill_cloud(ROS_TYPES, header, event.points, event.times)
            )
        elif isinstance(event, Attitude):
            self._imu.publish(fill_imu(ROS_TYPES, event))
        elif isinstance(event, Odometry):
            self._odometry.publish(fill_odometry(ROS_TYPES, event))
        elif event.static:
            # A late listener gets only the last message, so each one holds them all.
            self._static_links[event.child] = event
            self._static.publish(fill_tf(ROS_TYPES, self._static_links.values()))
        else:
            self._tf.publish(fill_tf(ROS_TYPES, [event]))
