"""The pages' parts for an outcome that is a mark."""
