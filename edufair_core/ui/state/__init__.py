"""A visitor's table, choices and jobs."""
