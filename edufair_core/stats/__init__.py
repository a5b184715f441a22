"""Arithmetic on arrays. Nothing here knows about tables, names or sentences."""
