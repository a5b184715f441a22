"""The example tables. Those made here are simulated."""
