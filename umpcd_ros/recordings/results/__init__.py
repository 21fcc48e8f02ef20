"""Answers into files, written as they come."""
