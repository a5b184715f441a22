"""The one judge of remedies, whether they are offered, compared or applied."""
