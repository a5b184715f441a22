"""The flip test: which decisions change when only a student's group is changed."""
