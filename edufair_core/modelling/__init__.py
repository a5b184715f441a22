"""This package fits models in folds, so that no student is scored by a model that saw them."""
