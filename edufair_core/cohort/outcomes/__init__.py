"""The kinds of outcome, each of which answers for what it can do."""
