"""One node, which starts by itself with its defaults, through good clouds and bad."""

from contextlib import closing
from itertools import count

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import PointField

from tools.driver import Driver, cloud_of
from tools.rig import CLOUD, running_node
from umpcd_ros.events import Severity
from umpcd_ros.geometry.boxes import turn
from umpcd_ros.messages.topics import TOPICS
from umpcd_ros.ros.types import ROS_TYPES
from umpcd_ros.simulation.scenes import simulate_frame
from umpcd_ros.sweeps.decode import decode_cloud


@pytest.fixture(scope="module")
def rig():
    with running_node() as rig:
        yield rig


@pytest.fixture
def driver(rig):
    with closing(Driver(rig, outputs=[topic.name for topic in TOPICS])) as driver:
        yield driver.connect()


def xyz(value):
    return value.x, value.y, value.z


def yaw(pose):
    return Rotation.from_quat([*xyz(pose.orientation), pose.orientation.w]).as_rotvec()[2]


def centres(answer):
    return [xyz(each.bbox.center.position) for each in answer["detections"].detections]


def test_silence_names_the_topics_that_are_wanted_and_those_that_exist(rig):
    other = rig.node.create_publisher(ROS_TYPES[CLOUD], "/hesai/pandar", 1)
    rig.await_check("lookout", Severity.ERROR, "/hesai/pandar")
    message = rig.checks["lookout"].message
    assert "not looking" in message and "/velodyne_points" in message
    assert "obstacles" not in message
    rig.node.destroy_publisher(other)


def test_messages_say_what_the_detector_says(driver, detector, points):
    result = detector(points)
    assert result.detections
    stamp = driver.send(cloud_of(points, "velodyne"))
    answer = driver.answer(stamp)

    for name in ("detections", "uncertainty", "obstacles"):
        assert answer[name].header.frame_id == "velodyne"
    messages = zip(
        answer["detections"].detections, answer["uncertainty"].uncertainties, strict=True
    )
    for expected, (box, doubt) in zip(result.detections, messages, strict=True):
        (guess,) = box.results
        assert box.id == doubt.id == expected.id
        assert guess.hypothesis.class_id == expected.label
        assert ("low", "moderate", "high")[doubt.level] == expected.level
        covariance = guess.pose.covariance.reshape(6, 6)
        for got, wanted in [
            (guess.hypothesis.score, expected.score),
            (xyz(box.bbox.center.position), expected.center),
            (xyz(box.bbox.size), expected.size),
            (yaw(box.bbox.center), expected.yaw),
            (covariance[:3, :3], expected.covariance),
            (covariance[5, 5], expected.sigma[6] ** 2),
            (doubt.sigma, expected.sigma),
            (doubt.probabilities, list(expected.probabilities.values())),
            ((doubt.se, doubt.ae, doubt.mi), (expected.se, expected.ae, expected.mi)),
            ((doubt.etv, doubt.atv), (expected.etv, expected.atv)),
        ]:
            np.testing.assert_allclose(got, wanted, atol=1e-4)
    np.testing.assert_allclose(decode_cloud(answer["obstacles"]).points, result.obstacles)
    boxes = next(marker for marker in answer["markers"].markers if marker.ns == "boxes")
    assert len(boxes.points) == 24 * len(result.detections)


def plain_hulls():
    """Simulated sweeps, each with a long hull that is near and well seen."""
    for seed in count(0, 4):
        frame = simulate_frame(seed, sensor="os1-64")
        for index, box in enumerate(frame.boxes):
            near = 12 < np.hypot(*box[:2]) < 35 and 2.5 * box[4] < box[3] < 16
            if near and np.count_nonzero(frame.owners == index) > 400:
                yield frame.points[:, :3], box
                break


@pytest.mark.parametrize("degrees", [30, -30])
def test_an_off_centre_hull_is_published_where_it_lies(driver, degrees):
    right = 0
    for _, (points, box) in zip(range(5), plain_hulls(), strict=False):
        angle = np.radians(degrees) - box[6]
        turned = np.column_stack([turn(points[:, :2], angle), points[:, 2]])
        for each in driver.ask(cloud_of(turned))["detections"].detections:
            pose = each.bbox.center
            off = np.linalg.norm(xyz(pose.position)[:2] - turn(box[:2], angle))
            right += off < 2.5 and abs(np.sin(yaw(pose) - np.radians(degrees))) < 0.25
    assert right >= 3  # the model may miss one or two; a wrong sign or axis would miss all


@pytest.mark.parametrize("reliable", [False, True])
@pytest.mark.parametrize("topic", ["/velodyne_points", "/ouster/points"])
def test_large_clouds_arrive_from_either_kind_of_publisher(rig, detector, points, topic, reliable):
    padded = np.vstack([points, np.full((200_000, 3), np.nan, np.float32)])
    with closing(Driver(rig, topic, reliable=reliable)) as driver:

        def reader():
            readers = rig.node.get_subscriptions_info_by_topic(topic)
            return [each.qos_profile.reliability for each in readers]

        rig.until(lambda: reader() == [driver.publisher.qos_profile.reliability], "a like reader")
        answer = driver.ask(cloud_of(padded))
    expected = [each.center for each in detector(points).detections]
    np.testing.assert_allclose(centres(answer), expected, atol=1e-4)


def test_an_empty_cloud_gets_an_empty_answer(driver):
    answer = driver.ask(cloud_of(np.empty((0, 3))))
    assert answer["detections"].detections == answer["uncertainty"].uncertainties == []
    assert answer["obstacles"].width == 0


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"data": b"\0" * 100}, "has 100 bytes"),
        ({"fields": [PointField(name="range", datatype=7)]}, "needs the fields x, y and z"),
        ({"height": 2000, "width": 2000}, "over the limit of 2,000,000"),
    ],
)
def test_a_bad_cloud_gets_one_line_and_the_next_is_served(rig, driver, points, damage, cause):
    bad = cloud_of(points)
    for field, value in damage.items():
        setattr(bad, field, value)
    stamp = driver.send(bad)
    rig.await_check("input /velodyne_points", Severity.ERROR, cause)
    driver.send(bad)
    assert centres(driver.ask(cloud_of(points)))
    assert stamp not in driver.answers  # an empty answer would claim open water
    assert rig.log.count(cause) == 1
    assert "Traceback" not in rig.log


def test_only_the_newest_of_a_backlog_is_looked_at(rig, driver, points):
    cloud = cloud_of(points[:2000])
    with rig.paused():
        stamps = [driver.send(cloud) for _ in range(8)]
    driver.answer(stamps[-1])
    # The middleware's own thread may hand over a few while the node is already taking the first.
    assert len(driver.answers.keys() & stamps[:-1]) < 7


def test_time_jumping_back_is_served_and_reported(rig, driver, points):
    now = driver.send(cloud_of(points))
    before = driver.answer(now)
    assert centres(driver.answer(driver.send(cloud_of(points), now - 60 * 10**9))) == centres(
        before
    )
    rig.await_check("frames", Severity.WARN, "jumped back")


def test_a_sensor_that_falls_silent_is_not_looking(rig, driver, points):
    def looking():
        return "not looking" not in rig.checks["lookout"].message

    rig.await_check("lookout", Severity.ERROR, "/velodyne_points is silent")
    rig.insist(lambda: driver.send(cloud_of(points)), looking, "the lookout to resume")
    values = {each.key: each.value for each in rig.checks["detector"].values}
    assert values["backend"] and float(values["latency_ms"]) > 0


def test_a_threshold_changes_while_running_and_the_rest_refuse(rig, driver, points):
    usual = centres(driver.ask(cloud_of(points)))
    assert rig.set_parameter("min_score", 1.0).successful
    assert centres(driver.answer(driver.send(cloud_of(points)))) == []
    assert rig.set_parameter("min_score", -1.0).successful
    assert centres(driver.answer(driver.send(cloud_of(points)))) == usual != []

    for name, value, reason in [
        ("model", "paper", "clean up"),
        ("min_score", 1.5, "range"),
        ("coast_time", "long", "type"),
        ("min_scor", 0.5, "did you mean min_score?"),
    ]:
        result = rig.set_parameter(name, value)
        assert not result.successful and reason in result.reason
