"""The audit of a yes/no outcome, or of one that is not yet known."""
