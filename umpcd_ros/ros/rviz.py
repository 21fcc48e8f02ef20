"""Opens RViz on the frame and the cloud topic that the detector in this namespace is using."""

import os
import shutil
import sys

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from vision_msgs.msg import Detection3DArray

from umpcd_ros.settings import NODE_NAME
from umpcd_ros.shipped import SHIPPED


def main() -> None:
    if not shutil.which("rviz2"):
        sys.exit("umpcd_rviz: rviz2 is not installed: sudo apt-get install ros-$ROS_DISTRO-rviz2")
    rclpy.init()
    node = rclpy.create_node("umpcd_rviz")
    node.get_logger().info("RViz opens at the first answer, which tells the frame to show")
    try:
        frame, topics = _watch(node)
    except (KeyboardInterrupt, ExternalShutdownException):
        return
    node.destroy_node()
    rclpy.shutdown()
    remappings = [
        word for index, topic in enumerate(topics) for word in ("-r", f"cloud_{index + 1}:={topic}")
    ]
    view = ["-d", str(SHIPPED / "config" / "detector.rviz"), "-f", frame]
    os.execvp("rviz2", ["rviz2", *view, *sys.argv[1:], "--ros-args", *remappings])


def _watch(node: Node) -> tuple[str, list[str]]:
    answers: list[Detection3DArray] = []
    node.create_subscription(Detection3DArray, f"{NODE_NAME}/detections", answers.append, 1)
    while (
        not answers or (NODE_NAME, node.get_namespace()) not in node.get_node_names_and_namespaces()
    ):
        rclpy.spin_once(node)
    inputs = node.get_subscriber_names_and_types_by_node(NODE_NAME, node.get_namespace())
    clouds = [topic for topic, types in inputs if "sensor_msgs/msg/PointCloud2" in types]
    return answers[0].header.frame_id, sorted(clouds, key=node.count_publishers, reverse=True)
