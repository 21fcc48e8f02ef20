import math

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics as sklearn
from sklearn.calibration import calibration_curve

from umpcd_ros.evaluation import metrics


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.mark.parametrize("decimals", [1, 8])
def test_precisions_match_scikit_learn(random, decimals):
    scores = random.random(500).round(decimals)
    hits = random.random(500) < scores
    truths = hits.sum() + 70
    precision, recall, _ = sklearn.precision_recall_curve(hits, scores)
    recall = recall * hits.sum() / truths
    expected = [precision[recall >= point / 40 - 1e-9].max(initial=0) for point in range(1, 41)]
    assert metrics.precisions(scores, hits, truths) == pytest.approx(expected)


def test_ap_worked_by_hand():
    # Of four boats: hit, false, hit. Precision is 1 up to recall 1/4, then 2/3 up to 1/2.
    found = metrics.precisions(np.array([0.9, 0.8, 0.7]), np.array([True, False, True]), 4)
    assert found.mean() == pytest.approx((1 + 2 / 3) / 4)


def test_no_detections_score_nothing_and_no_truths_cannot_be_scored():
    assert metrics.precisions(np.empty(0), np.empty(0, bool), 3).mean() == 0
    assert np.isnan(metrics.precisions(np.ones(1), np.zeros(1, bool), 0)).all()


def test_auroc_matches_scikit_learn(random):
    values = random.random(400).round(1)
    positive = random.random(400) < values
    assert metrics.auroc(values, positive) == pytest.approx(sklearn.roc_auc_score(positive, values))
    assert math.isnan(metrics.auroc(values, np.ones(400, bool)))


def test_class_scores_match_scikit_learn(random):
    probabilities, targets = random.dirichlet(np.ones(4), 300), random.integers(4, size=300)
    nll = sklearn.log_loss(targets, probabilities)
    brier = sum(sklearn.brier_score_loss(targets == k, probabilities[:, k]) for k in range(4))
    assert metrics.class_nll(probabilities, targets) == pytest.approx(nll)
    assert metrics.brier_score(probabilities, targets) == pytest.approx(brier)


def test_mce_matches_scikit_learns_curves(random):
    probabilities, targets = random.dirichlet(np.ones(3), 1500), random.integers(3, size=1500)
    curves = [
        calibration_curve(targets == k, probabilities[:, k], n_bins=15, strategy="quantile")
        for k in range(3)
    ]
    expected = math.sqrt(np.mean([(seen - said) ** 2 for seen, said in curves]))
    assert metrics.marginal_calibration_error(probabilities, targets) == pytest.approx(expected)


def test_mce_of_a_constant_forecast_is_its_error():
    probabilities, targets = np.tile([0.9, 0.1], (100, 1)), np.repeat([0, 1], [70, 30])
    assert metrics.marginal_calibration_error(probabilities, targets) == pytest.approx(0.2)


def test_box_nll_is_the_gaussians_without_its_constant(random):
    residuals, sigmas = random.normal(size=(50, 7)), random.uniform(0.1, 2, (50, 7))
    full = -stats.norm.logpdf(residuals, scale=sigmas).sum(axis=1).mean()
    assert metrics.box_nll(residuals, sigmas) == pytest.approx(full - 3.5 * math.log(math.tau))


def test_energy_score_on_one_axis_is_the_crps(random):
    residuals, sigmas = random.normal(size=(2000, 2)), random.uniform(0.1, 2, (2000, 2))
    residuals[:, 1] = np.nan
    z = residuals[:, 0] / sigmas[:, 0]
    crps = sigmas[:, 0] * (z * (2 * stats.norm.cdf(z) - 1) + 2 * stats.norm.pdf(z) - math.pi**-0.5)
    assert metrics.energy_score(residuals, sigmas) == pytest.approx(crps.mean(), rel=0.01)


def test_energy_score_of_a_perfect_mean_follows_the_chi_distribution():
    expected = 0.3 * stats.chi(7).mean() * (1 - math.sqrt(2) / 2)
    found = metrics.energy_score(np.zeros((2000, 7)), np.full((2000, 7), 0.3))
    assert found == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("stated", [0.5, 1, 2])
def test_coverage_and_ace_of_a_gaussian_with_the_wrong_width(stated):
    residuals = stats.norm.ppf(np.arange(0.5, 10_000) / 10_000)[:, None]
    sigmas, nominal = np.full_like(residuals, stated), np.arange(1, 20) / 20
    held = special.erf(stated * special.erfinv(nominal))
    assert metrics.coverage(residuals, sigmas, 0.9) == pytest.approx([held[17]], abs=1e-3)
    ace = metrics.average_calibration_error(residuals, sigmas)
    assert ace == pytest.approx(np.abs(held - nominal).mean(), abs=1e-3)
