"""Outcomes with more than two classes: one model for all, and an audit of each against the rest."""
