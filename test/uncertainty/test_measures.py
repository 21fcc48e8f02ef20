import math

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation
from scipy.stats import entropy

from umpcd_ros.geometry.boxes import bev_iou
from umpcd_ros.records import Opinions
from umpcd_ros.uncertainty.calibration import AXES, Calibration, VarianceScale
from umpcd_ros.uncertainty.measures import aligned, describe

CLASSES = ("small_boat", "medium_boat", "large_boat", "buoy")
BOAT = [0.05, 0.9, 0.03, 0.0, 0.02]
BUOY = [0.02, 0.0, 0.0, 0.95, 0.03]
HULL = [20, 5, 0, 9, 3, 2, 0.5]
VARIANCES = [0.09, 0.01, 0.02, 0.16, 0.04, 0.03, 0.001]
FITTED = Calibration(
    temperature=1.7,
    class_bias={"buoy": -0.5},
    score={"bias": -1.0, "objectness": 1.5, "support": 0.4},
    variances={axis: VarianceScale(scale=2, power=0.8, weights={"mi": 0.1}) for axis in AXES},
)


def one(boxes=(HULL, HULL), probabilities=None, variances=None, calibration=None):
    opinions = Opinions(
        np.array([probabilities or [BOAT] * len(boxes)], dtype=float),
        np.array([boxes], dtype=float),
        np.array([variances or [VARIANCES] * len(boxes)]),
        np.array([10.0]),
        np.array([0.1]),
    )
    (detection,) = describe(opinions, CLASSES, calibration or Calibration(), 0.0)
    return detection


def random_opinions(count, heads, seed=0):
    random = np.random.default_rng(seed)
    low, high = [-50, -50, -2, 1, 1, 1, -7], [50, 50, 2, 20, 20, 5, 7]
    return Opinions(
        random.dirichlet(np.full(5, 0.2), (count, heads)).astype(np.float32),
        random.uniform(low, high, (count, heads, 7)).astype(np.float32),
        random.uniform(0, 2, (count, heads, 7)).astype(np.float32),
        random.uniform(1, 50, count),
        random.uniform(0, 1, count),
    )


def test_entropies_match_scipy():
    heads = [BOAT, [0.1, 0.1, 0.1, 0.1, 0.6], [0.3, 0.4, 0.1, 0.0, 0.2]]
    found = one([HULL] * 3, heads)
    assert found.se == pytest.approx(entropy(np.mean(heads, axis=0)))
    assert found.ae == pytest.approx(entropy(heads, axis=1).mean())
    assert found.score == pytest.approx(1 - 0.82 / 3)
    assert found.label == "medium_boat"


def test_a_head_that_found_nothing_still_votes():
    found = one(probabilities=[[0, 1, 0, 0, 0], [0, 0, 0, 0, 1]])
    assert found.score == pytest.approx(0.5)
    assert found.mi == pytest.approx(math.log(2), abs=1e-4)
    assert found.level == "high"


def test_total_variances_are_traces():
    boxes = [HULL, [21, 4.5, 0.2, 10, 3.4, 2.5, 0.6], [20.3, 5, 0, 8, 3, 2, 0.45]]
    found = one(boxes)
    assert found.etv == pytest.approx(np.trace(np.cov(np.transpose(boxes), bias=True)))
    assert found.atv == pytest.approx(sum(VARIANCES))
    assert [*found.center, *found.size, found.yaw] == pytest.approx(np.mean(boxes, axis=0))


@pytest.mark.parametrize("yaw", [math.pi / 6, -math.pi / 6])
def test_disagreement_along_the_hull_widens_that_axis_alone(yaw):
    ahead = [20 + 2 * math.cos(yaw), 5 + 2 * math.sin(yaw), 0, 9, 3, 2, yaw]
    found = one([[20, 5, 0, 9, 3, 2, yaw], ahead])
    assert np.square(found.sigma[:3]) == pytest.approx([1.09, 0.01, 0.02])
    rotation = Rotation.from_euler("z", yaw)
    turned = rotation.as_matrix() @ np.diag([1.09, 0.01, 0.02]) @ rotation.as_matrix().T
    assert np.array(found.covariance) == pytest.approx(turned)
    assert found.orientation == pytest.approx(rotation.as_quat())


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("quarters", [-3, -2, -1, 1, 2, 3])
def test_one_box_written_two_ways_is_agreement(quarters, order):
    other, variances = [*HULL[:6], 0.5 + quarters * math.pi / 2], VARIANCES
    if quarters % 2:
        other[3:5], variances = [3, 9], [0.01, 0.09, 0.02, 0.04, 0.16, 0.03, 0.001]
    found = one([HULL, other][::order], variances=[VARIANCES, variances][::order])
    assert found.etv == pytest.approx(0, abs=1e-12)
    assert [*found.size, found.yaw] == pytest.approx(HULL[3:])
    assert np.square(found.sigma) == pytest.approx(VARIANCES)


def test_yaw_is_averaged_across_the_wrap():
    found = one([[*HULL[:6], 1.5], [*HULL[:6], -1.5]])
    assert abs(found.yaw) == pytest.approx(math.pi / 2)
    assert found.etv == pytest.approx((math.pi / 2 - 1.5) ** 2)


def test_long_hulls_at_an_angle_disagree_about_yaw_not_size():
    found = one([[*HULL[:6], 0.0], [*HULL[:6], 0.9]])
    assert [*found.size, found.yaw] == pytest.approx([9, 3, 2, 0.45])


def test_aligning_never_changes_a_box():
    boxes = random_opinions(60, 2).boxes.astype(float)
    rewritten, turned = aligned(boxes[:, 0], boxes[:, 1])
    assert 0 < turned.sum() < 60
    assert np.diag(bev_iou(rewritten, boxes[:, 0])) == pytest.approx(1)


def test_a_buoy_has_no_yaw_to_disagree_about():
    boxes = [[9, 9, 0, 1.1, 0.9, 2, 0.1], [9, 9, 0, 0.9, 1.1, 2, 0.8]]
    found = one(boxes, [BUOY] * 2, [[0.001] * 6 + [0.8]] * 2)
    assert (found.label, found.yaw, found.level) == ("buoy", 0, "low")
    assert found.etv == pytest.approx(0)
    assert found.sigma[6] == pytest.approx(math.pi / math.sqrt(12))


def test_level_worsens_with_the_variance():
    scaled = [[[value * scale for value in VARIANCES]] * 2 for scale in (1, 15, 100)]
    assert [one(variances=each).level for each in scaled] == ["low", "moderate", "high"]


def test_a_variance_scale_reaches_its_own_axis():
    found = one(calibration=Calibration(variances={"length": VarianceScale(scale=4)}))
    assert found.sigma[3:5] == pytest.approx([0.8, 0.2])


@pytest.mark.parametrize("heads", [1, 2, 4])
@pytest.mark.parametrize("calibration", [Calibration(), FITTED])
def test_a_record_agrees_with_itself(heads, calibration):
    detections = describe(random_opinions(100, heads), CLASSES, calibration, 0.7)
    scores = [found.score for found in detections]
    assert 50 < len(scores) < 100 and min(scores) >= 0.7
    assert scores == sorted(scores, reverse=True)
    for found in detections:
        probabilities = list(found.probabilities.values())
        assert sum(probabilities) == pytest.approx(found.score, abs=2e-6)
        assert found.se == pytest.approx(entropy([*probabilities, 1 - found.score]), abs=1e-4)
        assert found.label == max(found.probabilities, key=found.probabilities.get)
        assert found.mi == pytest.approx(found.se - found.ae) and found.mi >= 0
        assert np.square(found.sigma).sum() == pytest.approx(found.etv + found.atv)
        assert found.size[0] >= found.size[1]
        assert heads > 1 or found.mi == pytest.approx(0) == found.etv


def test_no_candidates():
    assert describe(random_opinions(0, 2), CLASSES, FITTED, 0.0) == ()


def test_a_calibration_survives_yaml():
    assert Calibration(**yaml.safe_load(yaml.safe_dump(FITTED.model_dump()))) == FITTED


@pytest.mark.parametrize(("turn", "share"), [(0, 1), (math.pi, 1), (0.41, 0.5), (math.pi / 2, 0)])
def test_a_calibration_can_widen_the_length_of_a_hull_seen_end_on(turn, share):
    hull = [20, 20, 0, 9, 3, 2, math.pi / 4 + turn]
    wider = Calibration(variances={"length": VarianceScale(weights={"end_on": math.log(4)})})
    found = one([hull, hull], calibration=wider)
    assert found.sigma[3] == pytest.approx(0.4 * 2**share, rel=0.01)
