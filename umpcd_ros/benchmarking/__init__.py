"""Times detectors and their baselines, and says on what."""
