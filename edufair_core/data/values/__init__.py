"""Cells as people write them, to numbers, dates and blanks."""
