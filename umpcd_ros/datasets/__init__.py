"""Labelled sweeps on disk."""
