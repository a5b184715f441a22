"""Each gap term after term, and whether it or the accuracy is drifting."""
