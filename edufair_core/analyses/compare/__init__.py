"""Many recipes on the same folds, and which of them really help."""
