import math
from dataclasses import dataclass
from itertools import count

import numpy as np
import pytest

from umpcd_ros.tracking.sightings import Sightings
from umpcd_ros.tracking.tracker import Tracker

SIGMA = (0.3, 0.15, 0.1, 0.4, 0.2, 0.2, 0.03)


@dataclass
class Seen:
    """The part of a detection that the tracker reads."""

    center: tuple
    size: tuple
    yaw: float
    sigma: tuple
    id: str = "0"
    score: float = 0.9

    @property
    def probabilities(self):
        return {"small_boat": 0.2, "medium_boat": 0.7}


def boat(x, y, yaw=0.0, length=9.0, width=3.0, sigma=SIGMA, rng=None):
    along, across, *error = np.zeros(7) if rng is None else rng.normal(0, sigma)
    cos, sin = math.cos(yaw), math.sin(yaw)
    center = (x + along * cos - across * sin, y + along * sin + across * cos, error[0])
    size = (length + error[1], width + error[2], 2 + error[3])
    return Seen(center, size, (yaw + error[4] + math.pi / 2) % math.pi - math.pi / 2, sigma)


def follow(seen_at, seconds, period=0.1, coast_time=5.0, origin=(0.0, 0.0)):
    """The tracks after each sweep, from a sensor that lies still at `origin`."""
    tracker, history, pose = Tracker(count(1), steady=True), [], np.eye(4)
    pose[:2, 3] = origin
    for time in np.arange(round(seconds / period) + 1) * period:
        seen = seen_at(time)
        sightings = Sightings.of(seen, pose, np.zeros(len(seen)))
        history.append(tracker.step(time, seen, sightings, pose[:2, 3], coast_time))
    return history


def ids(history):
    return {track.id for tracks in history for track in tracks}


@pytest.mark.parametrize("speed", [0, 1, 4, 20])
@pytest.mark.parametrize("yaw", [0.5, math.pi / 2])
def test_speed_and_size_settle_on_the_truth(speed, yaw):
    rng = np.random.default_rng(0)
    vx, vy = speed * math.cos(yaw), speed * math.sin(yaw)
    history = follow(lambda t: [boat(30 + vx * t, -20 + vy * t, yaw, rng=rng)], 4)
    (first,), (last,) = history[2], history[-1]
    assert ids(history) == {"1"}
    assert last.velocity == pytest.approx((vx, vy), abs=0.3)
    assert last.size == pytest.approx((9, 3, 2), abs=0.25)
    assert last.size_sigma[0] < first.size_sigma[0] < SIGMA[3]
    assert (last.label, last.score, last.age) == ("medium_boat", 0.9, pytest.approx(4))


def test_sweeps_a_second_apart_and_map_coordinates():
    history = follow(lambda t: [boat(30 + 5 * t, 9)], 8, period=1, origin=(5e5, 4e6))
    assert ids(history) == {"1"}
    assert history[-1][0].velocity == pytest.approx((5, 0), abs=0.1)


def test_a_sure_detection_counts_for_more_than_a_doubtful_one():
    def seen_at(time):
        doubtful = boat(31.5, 0, length=7, sigma=(3, 1, 1, 4, 1, 1, 0.3))
        return [doubtful if round(time * 10) % 2 else boat(30, 0)]

    (track,) = follow(seen_at, 3.1)[-1]
    assert (track.center[0], track.size[0]) == pytest.approx((30, 9), abs=0.2)


def test_a_hull_that_comes_into_view_from_astern_does_not_move():
    def seen_at(time):
        hidden = 6 * max(1 - time / 3, 0)
        sigma = (0.15 + hidden / 2, 0.15, 0.1, 0.2 + hidden, 0.2, 0.2, 0.03)
        return [boat(37 - hidden / 2, 0, length=14 - hidden, sigma=sigma)]

    history = follow(seen_at, 4)
    # The centres of its boxes move at 1 m/s.
    assert max(math.hypot(*tracks[0].velocity) for tracks in history[10:]) < 0.15
    assert history[-1][0].size[0] == pytest.approx(14, abs=0.3)


@pytest.mark.parametrize("lasting", [0.1, 99])
def test_a_box_that_jumps_is_not_a_boat_that_speeds(lasting):
    history = follow(lambda t: [boat(3 * (2.95 < t < 2.95 + lasting), 30)], 5)
    assert ids(history) == {"1"}
    assert max(math.hypot(*tracks[0].velocity) for tracks in history[10:]) < 0.3
    assert history[-1][0].center[0] == pytest.approx(3 * (lasting > 1), abs=0.2)


def test_a_box_named_crosswise_is_the_same_box():
    def seen_at(time):
        turned = round(time * 10) % 2
        return [boat(30, 0, turned * math.pi / 2, length=3.2, width=3.0)]

    (track,) = follow(seen_at, 3)[-1]
    assert math.sin(2 * track.yaw) == pytest.approx(0, abs=0.02)


def test_a_hard_turn_is_followed():
    rng = np.random.default_rng(0)

    def seen_at(time):
        angle = 0.3 * max(time - 4, 0)  # at 8 m/s: 2.4 m/s²
        x, y = 8 * min(time, 4) + 8 / 0.3 * math.sin(angle), 8 / 0.3 * (1 - math.cos(angle))
        return [boat(x - 40, y + 10, angle, rng=rng)]

    history = follow(seen_at, 9)
    assert ids(history) == {"1"}
    assert history[-1][0].velocity == pytest.approx((8 * math.cos(1.5), 8 * math.sin(1.5)), abs=1.2)


def test_a_moored_boat_that_gets_under_way_is_noticed():
    history = follow(lambda t: [boat(0.25 * max(t - 20, 0) ** 2, 30)], 24)
    # At 0.5 m/s² it is doing 2 m/s, and the filter may trail that by 1.5 s.
    assert 1.25 < history[-1][0].velocity[0] < 2


def test_a_hull_that_slides_out_of_view_does_not_stop_dead():
    history = follow(lambda t: [boat(4 * min(t, 6), 30)] * bool(t < 6.25), 7)
    assert history[-1][0].velocity[0] > 2


def test_a_boat_that_slows_to_rest_is_still():
    history = follow(lambda t: [boat(4 * (s := min(t, 8)) - s * s / 4, 30)], 12)
    assert history[-1][0].velocity == pytest.approx((0, 0), abs=0.1)


def test_coasting_through_an_occlusion():
    history = follow(lambda t: [] if 3.05 < t < 6.05 else [boat(4 * t, 30)], 7)
    (before,), (hidden,), (after,) = history[30], history[60], history[70]
    assert (hidden.detection_id, hidden.unseen) == (None, pytest.approx(3))
    assert hidden.center[0] == pytest.approx(24, abs=0.3)
    assert hidden.covariance[0][0] > 4 * before.covariance[0][0]
    assert (after.id, after.detection_id, after.unseen) == (before.id, "0", 0)


@pytest.mark.parametrize(("seen_for", "last"), [(0.15, None), (0.25, 1.0), (3.05, 5.0)])
def test_a_track_coasts_only_as_long_as_it_has_earned(seen_for, last):
    history = follow(lambda t: [boat(9, 30)] * bool(t < seen_for), 8, coast_time=2.0)
    times = [step / 10 for step, tracks in enumerate(history) if tracks]
    assert max(times, default=None) == pytest.approx(last, abs=0.11)


def test_rafted_boats_keep_their_ids_while_detections_come_and_go():
    rng = np.random.default_rng(0)
    history = follow(
        lambda t: [boat(20, 3.3 * n, rng=rng) for n in rng.permutation(8) if rng.random() < 0.8], 10
    )
    berths = {(track.id, round(track.center[1] / 3.3)) for tracks in history for track in tracks}
    assert len(berths) == len(ids(history)) == 8


def test_boats_that_pass_close_keep_their_ids():
    rng = np.random.default_rng(0)
    history = follow(lambda t: [boat(6 * t - 18, 30, rng=rng), boat(18 - 6 * t, 33.5, rng=rng)], 6)
    assert [(track.id, round(track.velocity[0])) for track in history[-1]] == [("1", 6), ("2", -6)]


def test_a_hull_that_is_sometimes_boxed_in_two_has_one_track():
    def seen_at(time):
        halves = [boat(x, 30, length=10, width=5) for x in (-5, 5)]
        return halves if 2 < time < 2.8 else [boat(0, 30, length=20, width=5)]

    history = follow(seen_at, 4)
    assert [track.id for track in history[-1]] == ["1"]
    assert history[-1][0].velocity == pytest.approx((0, 0), abs=0.3)
