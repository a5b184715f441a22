"""Encoders, which turn columns, writing and activity logs into the numbers that a learner takes."""
