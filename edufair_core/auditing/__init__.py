"""Scores to estimates, verdicts and sentences."""
