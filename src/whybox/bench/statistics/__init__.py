"""Intervals, summaries and verdicts."""
