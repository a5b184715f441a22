"""Outcomes that have to be worked out from other columns."""
