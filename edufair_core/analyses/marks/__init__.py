"""Predicted marks, such as those of an essay scorer: their audit, explanation and remedies."""
