"""From points to the heads' outputs."""
