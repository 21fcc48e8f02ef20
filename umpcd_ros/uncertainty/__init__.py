"""From the heads' outputs to objects with calibrated uncertainty."""
