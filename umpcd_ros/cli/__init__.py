"""The `umpcd` command."""
