"""Draft labels from a recording, for the sweeps most worth correcting."""
