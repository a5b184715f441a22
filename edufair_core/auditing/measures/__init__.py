"""The figures of a group and the gaps between two, each with its estimator."""
