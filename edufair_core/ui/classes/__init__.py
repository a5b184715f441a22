"""The pages for an outcome with many classes."""
