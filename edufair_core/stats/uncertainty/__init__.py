"""Intervals, tests and redraws."""
