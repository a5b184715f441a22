"""Turning a table and a study into the students, outcome, groups and features of an audit."""
