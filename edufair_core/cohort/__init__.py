"""A table and a study to the students, outcome, groups and features of an audit."""
