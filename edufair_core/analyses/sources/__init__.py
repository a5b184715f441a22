"""Sources of bias, measured in the data before any remedy."""
