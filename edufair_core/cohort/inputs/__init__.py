"""Where scores come from, and what a model may learn from."""
