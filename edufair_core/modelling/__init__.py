"""Folds and fitting: a score for each student from a model that did not see them."""
