"""The live node and `umpcd detect --params` give the same answers."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from rosgraph_msgs.msg import Clock

from tools.rig import running_node
from umpcd_ros.events import Attitude, Sweep
from umpcd_ros.recordings.bag_writer import BagWriter
from umpcd_ros.recordings.inputs import open_recording
from umpcd_ros.recordings.recording import Selection
from umpcd_ros.ros.sender import Sender
from umpcd_ros.ros.types import ROS_TYPES
from umpcd_ros.shipped import SHIPPED

TOPICS = ("/bow", "/stern")
PARAMETERS = """
umpcd_detector:
  ros__parameters:
    input_topics: [/bow, /stern]
    imu_topic: /imu/data
    odom_topic: /odom
    output_frame: base_link
    footprint: "[[3, 1], [-3, 1], [-3, -1], [3, -1]]"
    min_score: 0.1
    autostart: false
    use_sim_time: true
"""


@pytest.fixture
def bag(tmp_path):
    """The demo's voyage, as two LiDARs, an IMU and planar odometry would have recorded it."""
    path = tmp_path / "voyage.mcap"
    with BagWriter(path) as bag:
        for event in open_recording([SHIPPED / "demo/harbour.mcap"], Selection(end=1.5)):
            if isinstance(event, Sweep):
                ahead, origin = event.points[:, 0] > 0, event.origin
                for topic, rows in zip(TOPICS, (ahead, ~ahead), strict=True):
                    times = None if event.times is None else event.times[rows]
                    bag.write_cloud(topic, origin.frame_id, origin.stamp, event.points[rows], times)
            elif event.static:
                bag.write_transform(event)
            else:
                bag.write_imu(Attitude(event.child, event.rotation, event.stamp))
                bag.write_odometry(replace(event, rotation=(0, 0, 0, 1)))
    return path


def live_answers(bag, params):
    with running_node(params_file=params) as rig:
        heard = {"detections": [], "uncertainty": [], "tracks": []}
        subscriptions = [rig.watch(name, messages.append) for name, messages in heard.items()]
        sender = Sender(rig.node, {topic: topic for topic in TOPICS}, "/imu/data", "/odom")
        clock = rig.node.create_publisher(Clock, "/clock", 1)
        rig.meet()
        assert rig.transition("configure") and rig.transition("activate")
        for publisher in [clock, *sender.publishers]:
            rig.until(publisher.get_subscription_count, publisher.topic_name)
        for subscription in subscriptions:
            rig.until(subscription.get_publisher_count, subscription.topic_name)

        selection = Selection(TOPICS, imu_topic="/imu/data", odom_topic="/odom")
        for event in open_recording([bag], selection):
            arrival = getattr(event, "origin", event).arrival
            clock.publish(Clock(clock=ROS_TYPES.time(arrival)))
            rig.state()  # once it is answered, all that was sent before it has been dealt with
            sender.send(event)
            rig.state()
        return list(zip(*heard.values(), strict=True))


def xyz(value):
    return value.x, value.y, value.z


def test_two_lidars_an_imu_and_odometry_give_the_same_boats_and_tracks(bag, tmp_path):
    params = tmp_path / "boat.yaml"
    params.write_text(PARAMETERS)
    command = [sys.executable, "-m", "umpcd_ros.cli", "detect", bag, "--params", params]
    records = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    assert len(records) >= 15
    assert records[-1]["detections"] and records[-1]["tracks"] and records[-1]["over_ground"]

    def same(live, recorded):
        np.testing.assert_allclose(live, recorded, atol=1e-4)

    for record, (boxes, doubts, tracks) in zip(records, live_answers(bag, params), strict=True):
        assert boxes.header.frame_id == record["frame_id"] == "base_link"
        assert boxes.header.stamp.sec + boxes.header.stamp.nanosec / 1e9 == pytest.approx(
            record["stamp"], abs=1e-6, rel=0
        )
        detections = zip(record["detections"], boxes.detections, doubts.uncertainties, strict=True)
        for expected, box, doubt in detections:
            same(xyz(box.bbox.center.position), expected["center"])
            same(xyz(box.bbox.size), expected["size"])
            same(box.results[0].hypothesis.score, expected["score"])
            same(box.results[0].pose.covariance.reshape(6, 6)[:3, :3], expected["covariance"])
            same(doubt.sigma, expected["sigma"])
        for expected, track in zip(record["tracks"], tracks.tracks, strict=True):
            assert track.id == expected["id"]
            same(xyz(track.pose.position), expected["center"])
            same(xyz(track.velocity)[:2], expected["velocity"])
            same((track.cpa, track.tcpa), (expected["cpa"], expected["tcpa"]))
