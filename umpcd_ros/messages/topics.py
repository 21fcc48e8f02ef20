"""The node's topics, which a bag of results has too."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from umpcd_ros.events import Answer
from umpcd_ros.messages.clouds import fill_obstacles
from umpcd_ros.messages.markers import fill_markers
from umpcd_ros.messages.objects import fill_detections, fill_tracks, fill_uncertainty
from umpcd_ros.messages.types import MessageTypes


@dataclass(frozen=True)
class Topic:
    name: str  # under the node's own name
    type_name: str
    fill: Callable[[MessageTypes, Answer], Any]


# The most urgent first.
TOPICS = (
    Topic("detections", "vision_msgs/msg/Detection3DArray", fill_detections),
    Topic("uncertainty", "umpcd_ros/msg/DetectionUncertaintyArray", fill_uncertainty),
    Topic("tracks", "umpcd_ros/msg/TrackArray", fill_tracks),
    Topic("obstacles", "sensor_msgs/msg/PointCloud2", fill_obstacles),
    Topic("markers", "visualization_msgs/msg/MarkerArray", fill_markers),
)


def topics_for(answer: Answer) -> list[Topic]:
    """None for a sweep that was not looked at: an empty message would claim open water."""
    if not answer.ok:
        return []
    return [topic for topic in TOPICS if topic.name != "tracks" or answer.tracks is not None]
