"""Bags, captures and point files in; results out."""
