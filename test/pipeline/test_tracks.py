import math

import numpy as np
import pytest

from umpcd_ros.events import Severity


def crossing(rig, time):
    """From (40, -25) at 4 m/s to the north; the own boat leaves the origin at 3 m/s to the east."""
    return rig.world(np.array([[40, -25 + 4 * time, 1, 9, 3, 2, math.pi / 2]]))


@pytest.mark.parametrize("source", ["tf", "imu", "nothing"])
def test_closest_approach_with_and_without_odometry(rig, source):
    mount = rig.pose(1, 0, 3, roll=180)
    rig.tf("base_link", "lidar", mount)
    for time in np.arange(41) / 10:
        roll, yaw = (0, 0) if source == "nothing" else (10 * math.sin(1.5 * time), 8 * time)
        boat = rig.pose(3 * time, roll=roll, yaw=yaw)
        if source == "tf":
            rig.tf("odom", "base_link", boat, time)
        if source == "imu":
            rig.imu("base_link", boat, time)
        answer = rig.see(time, boat @ mount, crossing(rig, time))
    (track,) = answer.tracks
    # At 4 s it is at (28, -9) from the own boat and moves at (-3, 4) relative to it.
    assert (track.cpa, track.tcpa) == pytest.approx((17, 4.8), abs=0.15)
    assert answer.over_ground == (source == "tf")
    assert answer.track_frame_id == ("odom" if source == "tf" else "base_link")
    frame, velocity = (np.eye(4), [0, 4, 0]) if source == "tf" else (boat, [-3, 4, 0])
    assert rig.moved(track.center, frame) == pytest.approx([40, -9, 1], abs=0.1)
    assert track.velocity == pytest.approx((velocity @ frame[:3, :3])[:2], abs=0.1)
    seen = rig.moved(answer.detections[0].center, answer.pose)
    assert seen == pytest.approx(track.center, abs=0.1)


def test_a_boat_is_placed_at_the_stamp_though_seen_later_in_the_turn(rig):
    rig.tf("odom", "lidar", np.eye(4))
    for time in np.arange(40) / 10:
        world = crossing(rig, time + 0.09)
        answer = rig.see(time, world=world, times=np.full(len(world), 0.09, np.float32))
    assert answer.tracks[0].center[1] == pytest.approx(-25 + 4 * time, abs=0.05)


@pytest.mark.parametrize("clock", ["stamps", "arrivals", "zero_stamps", "none"])
def test_speed_from_whichever_time_there_is(rig, clock):
    for step in range(30):
        origin = {
            "stamps": {"arrival": rig.at(step)},  # a bag played slowly
            "arrivals": {"stamp": None},
            "zero_stamps": {"stamp": 0},
            "none": {"stamp": None, "arrival": None},
        }[clock]
        answer = rig.see(step / 10, world=crossing(rig, step / 10), **origin)
    assert answer.tracks[0].velocity == pytest.approx((0, 4), abs=0.1)


def test_a_looped_bag_starts_afresh(rig):
    for lap in range(2):
        for time in np.arange(30) / 10:
            boat = rig.pose(3 * time, roll=5 * time)
            rig.tf("odom", "lidar", boat, 3 * lap + time, clock=-3 * lap)
            answer = rig.see(3 * lap + time, boat, crossing(rig, time), stamp=rig.at(time))
            assert answer.over_ground
            assert len(answer.tracks) == (time > 0.15)
        assert answer.tracks[0].id == str(lap + 1)
        assert answer.tracks[0].velocity == pytest.approx((0, 4), abs=0.1)
    assert rig.check("frames").severity == Severity.WARN
    assert "time jumped back 2.9 s" in rig.check("frames").message


def test_one_cloud_out_of_order_is_no_jump_in_time(rig):
    for step in [0, 1, 2, 3, 5, 4, 6]:
        answer = rig.see(step / 10)
    age = pytest.approx(0.6)
    assert [(track.id, track.age) for track in answer.tracks] == [("1", age), ("2", age)]


def test_ids_outlast_a_gap_in_odometry(rig):
    seen = []
    for time in np.arange(50) / 10:
        if not 2 < time < 3.5:
            rig.tf("odom", "lidar", rig.pose(3 * time), time)
        answer = rig.see(time, rig.pose(3 * time), crossing(rig, time))
        seen += [(answer.track_frame_id, track.id) for track in answer.tracks]
    assert set(seen) == {("odom", "1"), ("lidar", "2")}
    assert seen[-1] == ("odom", "1")


def test_tracking_can_be_off(rig):
    rig.start(track=False)
    assert "tracks" not in rig.see().record()
