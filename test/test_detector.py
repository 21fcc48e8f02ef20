"""The shipped default model, through `Detector`."""

import math

import numpy as np
import pytest

from umpcd_ros import Detector
from umpcd_ros.errors import InputError
from umpcd_ros.geometry.boxes import bev_iou
from umpcd_ros.records import MAX_POINTS, Surface
from umpcd_ros.simulation import boats
from umpcd_ros.simulation.afloat import Afloat, make_boat
from umpcd_ros.simulation.dice import Dice
from umpcd_ros.simulation.families import Family
from umpcd_ros.simulation.harbour import Harbour, Line
from umpcd_ros.simulation.own_boat import Lidar
from umpcd_ros.simulation.scenes import simulate_frame
from umpcd_ros.simulation.voyage import Voyage

CRUISER = Family(boats.cruiser, 10, 10)


@pytest.fixture(scope="module")
def detector():
    return Detector.load("edge", "cpu")


@pytest.fixture(scope="module")
def frames():
    return [simulate_frame(seed, sensor="os1-64") for seed in range(900, 948, 3)]


def lone_boat(x, y, yaw, seed=0):
    """The returns from a cruiser of 10 m in empty water, and its box."""
    harbour = Harbour(Dice(0))
    harbour.launch(make_boat(Dice(seed), CRUISER), Line(x, y, yaw))
    own = Afloat(make_boat(Dice(0), Family(boats.skiff, 3, 3)), 0, 0, 0)
    lidar = Lidar.plain("os1-64", np.array([0, 0, 2.2]))
    returns = next(iter(Voyage(0, harbour, own, lidar, 0.1, 0))).returns
    return returns.points, harbour.afloat[0].box - [0, 0, 2.2, 0, 0, 0, 0]


def boxes(result):
    return np.array([[*d.center, *d.size, d.yaw] for d in result.detections]).reshape(-1, 7)


@pytest.mark.parametrize("degrees", [30, -30])
def test_an_off_centre_hull_is_boxed_where_it_lies(detector, degrees):
    points, box = lone_boat(4, -17, math.radians(degrees))
    result = detector(points)
    assert [each.label for each in result.detections] == ["medium_boat"]
    assert bev_iou(boxes(result), box[None])[0, 0] > 0.65
    assert math.degrees(result.detections[0].yaw) == pytest.approx(degrees, abs=8)


def test_length_is_less_certain_from_astern(detector):
    astern, abeam = (
        np.median(
            [detector(lone_boat(25, 0, yaw, seed)[0]).detections[0].sigma[3] for seed in range(6)]
        )
        for yaw in (0, math.pi / 2)
    )
    assert astern > 1.5 * abeam


def test_onnx_and_torch_give_the_same_boxes(detector, frames):
    in_torch, overlaps = Detector.load("edge", "torch", min_score=0.7), []
    for frame in frames:
        found, expected = boxes(detector(frame.points)), boxes(in_torch(frame.points))
        overlaps.extend(bev_iou(expected, found).max(axis=1, initial=0))
    assert len(overlaps) > 40
    assert np.median(overlaps) > 0.97 and np.quantile(overlaps, 0.05) > 0.85


def test_solid_returns_are_obstacles_and_the_own_boat_is_not(detector, frames):
    kept = np.concatenate([detector.look(frame.points)[1] for frame in frames])
    surfaces = np.concatenate([frame.surfaces for frame in frames])
    assert kept[surfaces <= Surface.LAND].mean() > 0.99
    assert kept[surfaces == Surface.OWN_BOAT].mean() < 0.1


@pytest.mark.parametrize("distance", [20, 35, 60, 100])
@pytest.mark.parametrize("height", [-2.5, -1.2, 1])
def test_a_buoy_with_one_return_is_an_obstacle(detector, distance, height):
    assert len(detector(np.array([[distance, 4.0, height]])).obstacles) == 1


def test_one_return_is_an_obstacle_even_beyond_the_networks_reach(detector):
    points = np.array([[35.0, 4.0, -1.2], [900.0, 0.0, 5.0]])
    assert detector(points).obstacles == pytest.approx(points)


def test_type_order_intensity_and_empty_rows_change_nothing(detector, frames):
    points = frames[0].points
    expected = detector(points)
    assert expected.detections
    junk = np.array([[0, 0, 0], [np.nan, 1, 1], [1, np.inf, 1], [1e300, 0, 0]])
    untidy = np.random.default_rng(0).permutation(np.vstack([points[:, :3], junk]))
    untidy.setflags(write=False)
    result = detector(untidy)
    assert result.detections == expected.detections
    assert len(result.obstacles) == len(expected.obstacles)


@pytest.mark.parametrize("points", [[], np.empty((0, 4)), np.zeros((9, 3)), [[np.nan] * 3]])
def test_an_empty_sweep_has_an_empty_answer(detector, points):
    result = detector(points)
    assert result.detections == () and result.obstacles.shape == (0, 3)


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (np.zeros((3, 100)), "N x 3"),
        (np.zeros(12), "N x 3"),
        ([["a", "b", "c"]], "numbers"),
        (np.broadcast_to(np.float32(1), (MAX_POINTS + 1, 3)), "2,000,000"),
    ],
)
def test_what_is_not_a_sweep_is_refused(detector, points, cause):
    with pytest.raises(InputError, match=cause):
        detector(points)


def test_an_unknown_model_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"shipped \(edge"):
        Detector.load("egde")
