"""Features to the numbers that a learner takes."""
