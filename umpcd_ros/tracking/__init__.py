"""Following objects from sweep to sweep."""
