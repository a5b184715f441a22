"""From gaps and their uncertainty to verdicts."""
