"""Measures that are taken the same way for every method."""
