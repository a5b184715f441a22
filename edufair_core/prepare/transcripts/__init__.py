"""A registrar's course records to one row per student."""
