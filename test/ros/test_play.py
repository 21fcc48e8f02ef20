"""`umpcd play` in a process of its own."""

import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from tools.rig import CLOUD, PATIENCE, Probe, connected
from umpcd_ros.events import SECOND, Attitude, Transform
from umpcd_ros.recordings.bag_writer import BagWriter
from umpcd_ros.sweeps.decode import decode_cloud
from umpcd_ros.sweeps.navigation import decode_imu, decode_odometry, decode_tf, nanoseconds

PLAY = (sys.executable, "-m", "umpcd_ros.cli", "play")
POINTS = np.array([[10, 2, 0.5, 30], [11, -2, 0.25, 40]], np.float32)
TIMES = np.array([-0.05, 0.0], np.float32)
STAMPS = [100 * SECOND + step * SECOND // 10 for step in range(3)]
TURNED = (0.0, 0.0, 0.6, 0.8)


@pytest.fixture
def probe():
    with connected() as context:
        probe = Probe(context)
        yield probe
        probe.node.destroy_node()


def inbox(probe, type_name, topic):
    messages = []
    probe.subscribe(type_name, topic, messages.append)
    return messages


@contextmanager
def playing(*arguments):
    with subprocess.Popen([*PLAY, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_looped_bag_comes_out_with_its_tf_imu_odometry_and_clock(probe, tmp_path):
    with BagWriter(tmp_path / "run.mcap") as bag:
        for child in ("lidar", "imu"):
            bag.write_transform(
                Transform("base_link", child, (0, 0, 2), TURNED, STAMPS[0], static=True)
            )
        for stamp in STAMPS:
            bag.write_transform(Transform("odom", "base_link", (1, 2, 3), TURNED, stamp))
            bag.write_odometry(Transform("map", "base_link", (4, 5, 6), TURNED, stamp), "/gnss")
            bag.write_imu(Attitude("imu", TURNED, stamp), "/ahrs")
            bag.write_cloud("/mast/points", "lidar", stamp, POINTS, TIMES)
    tf = inbox(probe, "tf2_msgs/msg/TFMessage", "/tf")
    imu = inbox(probe, "sensor_msgs/msg/Imu", "/ahrs")
    odometry = inbox(probe, "nav_msgs/msg/Odometry", "/gnss")
    clock = inbox(probe, "rosgraph_msgs/msg/Clock", "/clock")
    clouds = inbox(probe, CLOUD, "/mast/points")

    with playing(tmp_path / "run.mcap", "--loop"):
        probe.until(lambda: len(clouds) > 5 and tf and imu and odometry and clock, "two rounds")
        static = []  # as a listener that comes late
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        probe.node.create_subscription(TFMessage, "/tf_static", static.append, latched)
        probe.until(lambda: static, "/tf_static")

    sweeps = list(map(decode_cloud, clouds[-3:]))
    assert sorted(sweep.origin.stamp for sweep in sweeps) == STAMPS
    np.testing.assert_array_equal(sweeps[0].points, POINTS)
    np.testing.assert_array_equal(sweeps[0].times, TIMES)
    assert {link.child for link in decode_tf(static[0], static=True)} == {"lidar", "imu"}
    assert decode_tf(tf[0], static=False)[0].translation == (1, 2, 3)
    assert decode_odometry(odometry[0]).translation == (4, 5, 6)
    assert decode_imu(imu[0]).orientation == TURNED
    assert all(STAMPS[0] <= nanoseconds(tick.clock) <= STAMPS[-1] for tick in clock)


def test_point_files_go_to_the_detectors_topic_and_a_bad_one_is_named(probe, tmp_path):
    for name in ("2.npy", "10.npy"):
        np.save(tmp_path / name, POINTS * int(name[0]))
    (tmp_path / "3.npy").write_bytes(b"not an array")
    clouds = inbox(probe, CLOUD, "/velodyne_points")
    with playing(tmp_path) as player:
        probe.until(lambda: len(clouds) == 2, "both clouds")
        said = player.communicate(timeout=PATIENCE)[1]
    assert [decode_cloud(cloud).points[0, 0] for cloud in clouds] == [20, 10]
    assert player.returncode == 3
    assert "3.npy" in said and "2 sweeps played" in said


@pytest.mark.parametrize(
    ("options", "cause"), [(["--rate", "0"], "--rate"), (["--to", "a topic"], "a topic")]
)
def test_a_bad_option_gives_one_line(tmp_path, options, cause):
    np.save(tmp_path / "0.npy", POINTS)
    with playing(tmp_path, *options) as player:
        said = player.communicate(timeout=PATIENCE)[1]
    assert player.returncode == 2
    assert cause in said.splitlines()[-1] and "Traceback" not in said
