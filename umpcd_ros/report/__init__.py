"""The survey page: one HTML file that plays a recording with its results, offline."""
