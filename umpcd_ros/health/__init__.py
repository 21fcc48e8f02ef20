"""Diagnostics: whether the pipeline is looking, and how well."""
