"""Why one group is served worse: the gap that a verdict leads with, split by column."""
