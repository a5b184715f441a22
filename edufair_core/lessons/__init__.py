"""Five short lessons on the simulated school."""
