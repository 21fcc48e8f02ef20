"""The measures themselves, on plain arrays. Equation numbers are U-MPCD's.

A measure of nothing is NaN. So is a residual that does not apply, as a buoy's yaw.
"""

import math

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from umpcd_ros.records import Floats, Integers, Mask

RECALL_POINTS = np.arange(1, 41) / 40
NOMINAL_COVERAGES = np.arange(1, 20) / 20
BINS = 15


def mean(values: Floats | Mask) -> float:
    return float(values.mean()) if values.size else math.nan


def median(values: Floats) -> float:
    return float(np.median(values)) if values.size else math.nan


def precisions(scores: Floats, hits: Mask, truths: int) -> Floats:
    """The best precision that any threshold gives at each of RECALL_POINTS or more."""
    if not truths:
        return np.full(len(RECALL_POINTS), np.nan)
    order = np.argsort(-scores, kind="stable")
    # No threshold can part equal scores, so only the last of them is a point of the curve.
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    found = np.cumsum(hits[order])[ends]
    best = np.maximum.accumulate((found / (ends + 1))[::-1])[::-1]
    return np.append(best, 0.0)[np.searchsorted(found / truths, RECALL_POINTS - 1e-9)]


def auroc(values: Floats, positive: Mask) -> float:
    """The chance that a positive has a higher value than a negative."""
    positives, negatives = int(positive.sum()), int((~positive).sum())
    if not positives or not negatives:
        return math.nan
    wins = rankdata(values)[positive].sum() - positives * (positives + 1) / 2
    return float(wins / (positives * negatives))


def reliability(predicted: Floats, happened: Mask) -> tuple[Floats, Floats, Floats]:
    """Mean prediction, observed frequency and share of the samples, in bins of equal mass."""
    if not len(predicted):
        return np.empty(0), np.empty(0), np.empty(0)
    bins = np.searchsorted(np.quantile(predicted, np.arange(1, BINS) / BINS), predicted)
    bins = np.unique(bins, return_inverse=True)[1]
    counts = np.bincount(bins)
    means, frequencies = (np.bincount(bins, each) / counts for each in (predicted, happened))
    return means, frequencies, counts / len(predicted)


def marginal_calibration_error(probabilities: Floats, targets: Integers) -> float:
    """The RMS gap between probability and frequency, over the classes of `probabilities` (K, C)."""
    if not len(targets):
        return math.nan
    curves = (reliability(column, targets == kind) for kind, column in enumerate(probabilities.T))
    return math.sqrt(np.mean([shares @ (said - seen) ** 2 for said, seen, shares in curves]))


def class_nll(probabilities: Floats, targets: Integers) -> float:
    """Eq. 13."""
    return mean(-np.log(np.maximum(probabilities[np.arange(len(targets)), targets], 1e-12)))


def brier_score(probabilities: Floats, targets: Integers) -> float:
    """Eq. 14."""
    return mean(((probabilities - np.eye(probabilities.shape[1])[targets]) ** 2).sum(axis=1))


def box_nll(residuals: Floats, sigmas: Floats) -> float:
    """Eq. 15, which leaves out the constant."""
    return mean(np.nansum((residuals / sigmas) ** 2 / 2 + np.log(sigmas), axis=1))


def energy_score(residuals: Floats, sigmas: Floats, samples: int = 128) -> float:
    """Eq. 16, from seeded draws."""
    if not len(residuals):
        return math.nan
    # In an order of their own, so that each detection meets the same draws however they are listed.
    order, random = np.argsort(residuals[:, 0]), np.random.default_rng(0)
    residuals, sigmas = residuals[order], sigmas[order]
    sigmas, residuals = np.where(np.isnan(residuals), 0, sigmas), np.nan_to_num(residuals)
    total, before = 0.0, random.standard_normal(sigmas.shape) * sigmas
    for _ in range(samples):
        draw = random.standard_normal(sigmas.shape) * sigmas
        total += mean(np.linalg.norm(draw - residuals, axis=1))
        total -= mean(np.linalg.norm(draw - before, axis=1)) / 2
        before = draw
    return total / samples


def half_width(nominal: float) -> float:
    """Of the central Gaussian interval that holds this share, in standard deviations."""
    return float(ndtri((1 + nominal) / 2))


def coverage(residuals: Floats, sigmas: Floats, nominal: float) -> Floats:
    """For each axis, the share of truths within the central interval."""
    inside = np.abs(residuals) <= half_width(nominal) * sigmas
    counts = np.isfinite(residuals).sum(axis=0)
    return inside.sum(axis=0) / np.where(counts, counts, np.nan)


def average_calibration_error(residuals: Floats, sigmas: Floats) -> float:
    """The mean gap between nominal and observed coverage, over NOMINAL_COVERAGES and the axes."""
    gaps = np.abs([coverage(residuals, sigmas, share) - share for share in NOMINAL_COVERAGES])
    return mean(gaps[np.isfinite(gaps)])
