"""Decoding, transforming and joining sweeps."""
