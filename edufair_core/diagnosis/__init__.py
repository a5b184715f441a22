"""Six sources of bias, measured in the data before any remedy."""
