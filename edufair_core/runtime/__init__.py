"""How long work runs: tasks, progress, kept results, memory and other processes."""
