"""Boxes and their overlaps."""
