"""Model folders, export and the backends that run a model."""
