"""The real detector on a simulated harbour: how a sweep is packed or mounted must not matter."""

import numpy as np
import pytest

from umpcd_ros import Detector
from umpcd_ros.events import Origin
from umpcd_ros.pipeline import Pipeline
from umpcd_ros.simulation.voyage import passage
from umpcd_ros.sweeps.decode import decode_array


@pytest.fixture(scope="module")
def detector():
    return Detector.load("edge", "cpu")


@pytest.fixture(scope="module")
def points():
    return next(iter(passage(0, 1, "os1-64"))).returns.points


def table(detections):
    return np.array([(*each.center, *each.size, each.score) for each in detections])


@pytest.mark.parametrize(
    ("roll", "mount"), [(20, {}), (0, {"roll": 180}), (-20, {"pitch": 180, "yaw": 35})]
)
def test_a_rolled_or_inverted_view_gives_the_same_boats(rig, detector, points, roll, mount):
    level = table(detector(points).detections)
    rig.pipeline = Pipeline(detector, rig.pipeline.settings.changed({"output_frame": "odom"}))
    rig.tf("base_link", "lidar", rig.pose(**mount))
    rig.tf("odom", "base_link", rig.pose(roll=roll), 0)
    found = table(rig.see(0, rig.pose(roll=roll) @ rig.pose(**mount), points).detections)
    sure = level[level[:, -1] > detector.min_score + 0.1]
    assert len(sure) >= 3
    # Rounding moves the odd point into the next cell.
    assert np.abs(sure[:, None] - found).max(axis=2).min(axis=1).max() < 0.1
    assert abs(len(found) - len(level)) <= 1


@pytest.mark.parametrize("nothing", [0, np.nan, np.inf])
def test_padding_intensity_and_repeated_echoes_leave_the_boxes_alone(detector, points, nothing):
    slots = np.full((len(points), 3, 4), nothing, np.float32)
    slots[:, :2] = points[:, None] * [1, 1, 1, 27]
    (answer,) = Pipeline(detector).feed(decode_array(slots, Origin()))
    assert answer.record()["points"] == len(points)
    assert answer.detections == detector(points[:, :3]).detections != ()


@pytest.mark.parametrize("count", [0, 1, 20_000])
def test_garbled_points_are_answered(rig, detector, count):
    rig.pipeline = Pipeline(detector, rig.pipeline.settings)
    rig.tf("odom", "lidar", rig.pose(roll=20))
    noise = np.frombuffer(np.random.default_rng(0).bytes(16 * count), np.float32).reshape(-1, 4)
    (answer,) = rig.pipeline.feed(decode_array(noise, Origin(frame_id="lidar")))
    assert answer.ok
    assert np.isfinite(answer.obstacles).all()
