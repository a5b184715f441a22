"""The Debias page, and the comparison of all methods."""
