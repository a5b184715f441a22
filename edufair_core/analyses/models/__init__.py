"""The six learners side by side."""
