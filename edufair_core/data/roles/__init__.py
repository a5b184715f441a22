"""Guessing what a column is for, from its name and its values."""
