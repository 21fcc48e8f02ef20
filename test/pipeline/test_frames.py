import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from umpcd_ros.events import Severity, Transform

MOUNTS = {
    "upright": {},
    "backwards": {"yaw": 180},
    "inverted": {"roll": 180},
    "inverted_and_backwards": {"pitch": 180},
    "on_its_side": {"roll": 90, "yaw": 40},
    "looking_down": {"pitch": 90},
}


@pytest.mark.parametrize("mount", MOUNTS.values(), ids=MOUNTS)
@pytest.mark.parametrize("source", ["tf", "odometry", "imu", "imu_and_planar_tf"])
def test_any_mount_in_a_roll_gives_the_true_boats(rig, mount, source):
    boat, mount = rig.pose(3, -2, 0.2, roll=20, pitch=-6, yaw=70), rig.pose(1, 0.5, 2.5, **mount)
    rig.tf("base_link", "lidar", mount)
    if source.startswith("imu"):
        imu = rig.pose(z=1, roll=180, yaw=90)
        rig.tf("base_link", "imu", imu)
        rig.imu("imu", rig.pose(yaw=-123) @ boat @ imu, 0)  # its north is its own
    if source.endswith("tf"):
        rig.tf("odom", "base_link", boat if source == "tf" else rig.pose(3, -2, yaw=70), 0)
    if source == "odometry":
        rig.odometry("world", "base_link", boat, 0)
    sweep = rig.sweep(0, boat @ mount)
    (answer,) = rig.pipeline.feed(sweep)
    assert (answer.frame_id, answer.stamp) == ("lidar", rig.at(0))
    rig.assert_true_boats(answer, boat @ mount)
    np.testing.assert_allclose(answer.obstacles, sweep.points[:, :3], atol=1e-4)
    assert rig.check("lookout").severity == Severity.OK


def test_without_attitude_it_detects_all_the_same_and_says_so(rig):
    rig.assert_true_boats(rig.see(), np.eye(4))
    assert rig.check("lookout").severity == Severity.WARN
    assert "no attitude" in rig.check("frames").message
    # The stand-in is wrong on a tilted cloud, so the other tests can fail.
    assert rig.see(0.1, rig.pose(roll=20)).detections[0].size[2] > 3


def test_the_mount_alone_rights_an_inverted_sensor(rig):
    mount = rig.pose(z=2, roll=180, pitch=5)
    rig.tf("/base_link", "/lidar", mount)
    rig.assert_true_boats(rig.see(0, mount, frame_id="/lidar"), mount)


def test_an_imu_without_orientation_is_not_level(rig):
    rig.start(imu_topic="/ouster/imu")
    boat = rig.pose(roll=15)
    rig.tf("odom", "lidar", boat, 0)
    rig.imu("lidar", None, 0)
    rig.assert_true_boats(rig.see(0, boat), boat)
    assert "/ouster/imu gives no orientation" in rig.check("frames").message


def test_an_imu_that_tf_does_not_place_is_not_used(rig):
    rig.imu("imu", rig.pose(roll=180), 0)
    rig.assert_true_boats(rig.see(), np.eye(4))
    assert "no TF from imu to lidar" in rig.check("frames").message


@pytest.mark.parametrize("frame", ["base_link", "odom", "map", "camera"])
def test_answers_in_a_chosen_frame(rig, frame):
    rig.start(output_frame=frame)
    boat, mount = rig.pose(40, 5, roll=12, yaw=130), rig.pose(z=2, roll=180)
    camera, chart = rig.pose(2, roll=-90, yaw=-90), rig.pose(100, 50, yaw=20)
    rig.tf("base_link", "lidar", mount)
    rig.tf("base_link", "camera", camera)
    rig.tf("odom", "base_link", boat, 0)
    rig.tf("map", "odom", np.linalg.inv(chart), 0)
    answer = rig.see(0, boat @ mount)
    pose = {"base_link": boat, "odom": np.eye(4), "map": chart, "camera": boat @ camera}[frame]
    assert answer.frame_id == frame
    rig.assert_true_boats(answer, pose)
    for points in (answer.obstacles, answer.cloud):
        np.testing.assert_allclose(rig.moved(points, pose), rig.world()[:, :3], atol=1e-3)
    np.testing.assert_allclose(answer.pose, pose, atol=1e-9)
    np.testing.assert_allclose(answer.boat_pose, boat, atol=1e-9)
    for found in answer.detections:
        x, y, _ = Rotation.from_quat(found.orientation).apply([1, 0, 0])
        assert found.yaw == pytest.approx(math.atan2(y, x))
        assert abs(found.yaw) <= math.pi / 2


def test_an_unknown_output_frame_is_never_claimed(rig):
    rig.start(output_frame="mpa")
    assert rig.see().frame_id == "lidar"
    assert "not mpa" in rig.check("frames").message


@pytest.mark.parametrize("samples", [(-0.04, 0.06), (-0.1, -0.08, -0.06, -0.04)])
def test_attitude_is_taken_at_the_stamp(rig, samples):
    for time in samples:
        rig.tf("odom", "lidar", rig.pose(5 * time, roll=10 + 20 * time), time)
    rig.assert_true_boats(rig.see(0, rig.pose(roll=10)), rig.pose(roll=10))
    np.testing.assert_allclose(rig.see(0, rig.pose(roll=10)).pose, rig.pose(roll=10), atol=1e-5)


def test_stamps_since_boot_are_matched_by_arrival(rig):
    for step in range(20):
        rig.tf("odom", "lidar", rig.pose(roll=step), step / 10)
    answer = rig.see(1.5, rig.pose(roll=15), stamp=86_000_000_000)
    rig.assert_true_boats(answer, rig.pose(roll=15))
    assert answer.stamp == 86_000_000_000
    assert "clocks differ" in rig.check("frames").message


def test_a_bag_played_without_simulated_time_is_matched_by_stamp(rig):
    for step in range(20):
        rig.tf("odom", "lidar", rig.pose(roll=step), step / 10, clock=-1e6)
    answer = rig.see(1.9, rig.pose(roll=12), stamp=rig.at(1.2 - 1e6))
    rig.assert_true_boats(answer, rig.pose(roll=12))
    assert rig.check("frames").severity == Severity.OK


def test_a_pose_that_has_stopped_is_not_used(rig):
    rig.tf("odom", "lidar", rig.pose(roll=20), 0)
    answer = rig.see(2)
    rig.assert_true_boats(answer, np.eye(4))
    assert not answer.over_ground
    assert "TF from odom to lidar has nothing" in rig.check("frames").message


def test_faulty_transforms_are_survived(rig):
    rig.tf("odom", "lidar", rig.pose(roll=20), 0)
    for translation, rotation in [((0, 0, 0), (0, 0, 0, 0)), ((math.nan, 0, 0), (0, 0, 0, 1))]:
        rig.pipeline.feed(Transform("odom", "lidar", translation, rotation, rig.at(0)))
    rig.tf("lidar", "odom", rig.pose(roll=-20), 0)  # a loop
    rig.assert_true_boats(rig.see(0, rig.pose(roll=20)), rig.pose(roll=20))
    assert "is not valid" in rig.check("frames").message


@pytest.mark.parametrize("first", [0.0, -0.1], ids=["stamped_at_start", "stamped_at_end"])
@pytest.mark.parametrize("deskew", [True, False])
def test_deskewing_undoes_the_motion_of_a_sweep(rig, first, deskew):
    def boat(time):
        return rig.pose(8 * time, roll=10 * math.sin(1.5 * time), yaw=20 * time)

    rig.start(deskew=deskew)
    for time in np.arange(-0.2, first + 0.11, 0.02):
        rig.tf("odom", "lidar", boat(time), time)
    world = rig.world()
    times = np.linspace(first, first + 0.1, len(world), dtype=np.float32)
    seen = world.copy()
    for row, time in zip(seen, times, strict=True):
        row[:3] = rig.moved(row[:3], np.linalg.inv(boat(time)))
    answer = rig.see(0, world=seen, times=times, arrival=rig.at(first + 0.1))
    worst = np.abs(answer.obstacles - world[:, :3]).max()
    assert worst < 0.02 if deskew else worst > 0.5
    assert rig.check("frames").values["deskewed"] == str(deskew).lower()


def test_the_footprint_masks_the_own_boat_but_not_a_bridge(rig):
    rig.start(footprint="[[-3, -1], [3, -1], [5, 0], [3, 1], [-3, 1]]", output_frame="base_link")
    boat, mount = rig.pose(roll=15), rig.pose(-2, 0, 2, roll=180, yaw=90)
    rig.tf("base_link", "lidar", mount)
    rig.tf("odom", "base_link", boat, 0)
    own = [[4.5, 0, 1, 0], [-2.9, 0.95, 0, 0], [0, 0, 2.9, 0]]
    others = [[4.5, 0.4, 1, 0], [-3.05, 0, 0, 0], [0, 0, 3.1, 0]]
    answer = rig.see(0, mount, own + others)
    np.testing.assert_allclose(answer.obstacles, np.array(others)[:, :3], atol=1e-5)
    assert answer.record()["points"] == 6
    # Rails that stick out all round would be boxed as a boat.
    around = rig.world(np.array([[1, 0, 1, 12, 3, 1, 0], [0, 5, 1, 6, 2, 1, 0]]))
    (neighbour,) = rig.see(0.1, mount, around).detections
    assert neighbour.center == pytest.approx((0, 5, 1), abs=1e-4)
