"""Files to typed tables, their profiles, and the examples."""
