"""Whether the stated uncertainty is true: sharpness, calibration, ranking and levels."""

import numpy as np

from umpcd_ros.evaluation import metrics
from umpcd_ros.evaluation.accuracy import Figures
from umpcd_ros.evaluation.matching import WELL_PLACED_IOU, Comparison
from umpcd_ros.geometry.boxes import wrap_yaw
from umpcd_ros.records import Floats, Integers, Mask
from umpcd_ros.uncertainty.calibration import AXES
from umpcd_ros.uncertainty.measures import LEVELS, MEASURES

PROMISED_COVERAGE = 0.9
_BACKGROUND_IOU = 0.1
_END_ON = np.radians(20)


def honesty(comparison: Comparison, min_score: float) -> Figures:
    """Of the detections that the product publishes."""
    matches, judged = comparison.real()
    published = judged & (comparison.predictions.scores >= min_score)
    return {
        "sharpness": _sharpness(comparison, matches, published),
        "calibration": _calibration(comparison, matches, published),
        "ranking": _ranking(comparison, matches, published),
        "ranking_of_all_candidates": _ranking(comparison, matches, judged),
        "levels": _levels(comparison, matches, published),
        "length_interval": _length_interval(comparison, matches, published),
    }


def _classes(comparison: Comparison, matches: Integers, rows: Mask) -> tuple[Floats, Integers]:
    """Probabilities and true classes, with background last."""
    probabilities = comparison.predictions.probabilities[rows]
    background = np.maximum(1 - probabilities.sum(axis=1, keepdims=True), 0)
    targets = np.append(comparison.truths.labels, len(comparison.classes))[matches[rows]]
    return np.hstack([probabilities, background]), targets


def _sharpness(comparison: Comparison, matches: Integers, published: Mask) -> Figures:
    nearest = np.where(matches >= 0, matches, comparison.nearest())
    nearest[(matches < 0) & (comparison.overlaps(nearest) < _BACKGROUND_IOU)] = -1
    true = comparison.overlaps(matches) >= WELL_PLACED_IOU
    groups = {"true": true, "badly_placed": ~true & (nearest >= 0), "background": nearest < 0}
    figures: Figures = {}
    for name, group in groups.items():
        rows = group & published
        classes, boxed = _classes(comparison, nearest, rows), rows & (nearest >= 0)
        boxes = comparison.residuals(boxed, nearest), comparison.predictions.sigmas[boxed]
        figures[name] = {
            "count": int(rows.sum()),
            "class_nll": metrics.class_nll(*classes),
            "brier": metrics.brier_score(*classes),
            "box_nll": metrics.box_nll(*boxes),
            "energy": metrics.energy_score(*boxes),
        }
    return figures


def _calibration(comparison: Comparison, matches: Integers, published: Mask) -> Figures:
    real = published & (matches >= 0)
    boxes = comparison.residuals(real, matches), comparison.predictions.sigmas[real]
    said, seen, _ = metrics.reliability(comparison.predictions.scores[published], real[published])
    curves = np.array([metrics.coverage(*boxes, share) for share in metrics.NOMINAL_COVERAGES])
    coverage = metrics.coverage(*boxes, PROMISED_COVERAGE)
    return {
        "count": int(published.sum()),
        "mce": metrics.marginal_calibration_error(*_classes(comparison, matches, published)),
        "ace": metrics.average_calibration_error(*boxes),
        "coverage_90": dict(zip(AXES, coverage.tolist(), strict=True)),
        "coverage_curves": dict(zip(AXES, curves.T.tolist(), strict=True)),
        "reliability": {"score": said.tolist(), "real": seen.tolist()},
    }


def _ranking(comparison: Comparison, matches: Integers, rows: Mask) -> Figures:
    predictions, real = comparison.predictions, matches[rows] >= 0
    return {
        "true": int(real.sum()),
        "false": int((~real).sum()),
        "auroc_score": metrics.auroc(predictions.scores[rows], real),
        "auroc_mi": metrics.auroc(predictions.measures[rows, MEASURES.index("mi")], ~real),
    }


def _levels(comparison: Comparison, matches: Integers, published: Mask) -> Figures:
    well_placed = comparison.overlaps(matches) >= WELL_PLACED_IOU
    found_boats = published & np.append(comparison.true_boats, False)[matches]
    figures: Figures = {}
    for index, name in enumerate(LEVELS):
        rows = published & (comparison.predictions.levels == index)
        figures[name] = {
            "count": int(rows.sum()),
            "share_of_found_boats": metrics.mean(rows[found_boats]),
            "well_placed": metrics.mean(well_placed[rows]),
        }
    return figures


def _length_interval(comparison: Comparison, matches: Integers, published: Mask) -> Figures:
    truths, predictions = comparison.truths, comparison.predictions
    bearings = np.arctan2(truths.boxes[:, 1], truths.boxes[:, 0])
    end_on = np.abs(wrap_yaw(truths.boxes[:, 6] - bearings)) < _END_ON
    views = {"end_on": end_on & (truths.seen < 0.5), "whole": truths.seen >= 0.8}
    figures: Figures = {}
    for name, view in views.items():
        rows = published & np.append(view & comparison.true_boats, False)[matches]
        widths = 2 * metrics.half_width(PROMISED_COVERAGE) * predictions.sigmas[rows, 3]
        figures[name] = {
            "count": int(rows.sum()),
            "metres": metrics.median(widths),
            "share_of_length": metrics.median(widths / truths.boxes[matches[rows], 3]),
            "coverage": metrics.mean(
                np.abs(comparison.residuals(rows, matches)[:, 3]) <= widths / 2
            ),
        }
    return figures
