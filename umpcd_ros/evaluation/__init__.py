"""Measuring a model on labelled sweeps, and fitting its calibration."""
