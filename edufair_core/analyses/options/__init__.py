"""A few standard remedies for the gap that an audit found, each with its price in students."""
