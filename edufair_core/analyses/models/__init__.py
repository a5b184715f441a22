"""The six learners, or several vendors' scores, side by side."""
