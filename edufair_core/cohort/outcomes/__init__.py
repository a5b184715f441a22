"""The kinds of outcome: yes or no, not yet known, and many classes."""
